#include "isa/assembler/assembler.h"

#include <memory>

#include "isa/assembler/pass.h"

namespace kiln::isa {
namespace {

constexpr int kFreePasses = 8;
constexpr int kMaxPasses = 24;
constexpr int kMaxExplained = 10 * Diagnostics::kMaxErrors;

// Gives the number of statements that failed. With `diagnostics`, says why.
int run_pass(Pass& pass, const Listing& listing, Diagnostics* diagnostics) {
  int failures = 0;
  for (const Statement& statement : listing.statements) {
    try {
      pass.run(statement);
    } catch (const SyntaxError& error) {
      ++failures;
      if (diagnostics == nullptr) continue;
      diagnostics->add(listing, statement, error);
      if (diagnostics->full() || failures > kMaxExplained) diagnostics->throw_if_any();
    }
  }
  try {
    pass.finish();
  } catch (const SyntaxError& error) {
    ++failures;
    if (diagnostics != nullptr) diagnostics->add(listing.files[0], error.message);
  }
  return failures;
}

bool has_instruction_at(const Program& program, uint64_t address) {
  const Section& text = program.sections[kText];
  bool in_code = false;
  for (const ProgramSymbol& mark : program.symbols) {
    if ((mark.name != "$x" && mark.name != "$d") || mark.value > address) break;  // they come first
    in_code = mark.name == "$x";
  }
  return in_code && address % 4 == 0 && address - text.address < text.bytes;
}

void check_entries(const Program& program, Diagnostics& diagnostics) {
  for (const Kernel& kernel : program.kernels) {
    if ((kernel.kind == KernelKind::aiv || has_instruction_at(program, kernel.aic_entry)) &&
        (kernel.kind == KernelKind::aic || has_instruction_at(program, kernel.aiv_entry))) {
      continue;
    }
    diagnostics.add(program.files[0], "kernel " + in_quotes(kernel.name) +
                                          " has no instruction at its entry; put its code right "
                                          "after .kernel, and data in .rodata or .data");
  }
}

}  // namespace

Program assemble(const Listing& listing, const Placer& place, Diagnostics diagnostics) {
  std::unique_ptr<Pass> previous, pass;
  std::vector<PlacementError> placement_errors;
  int failures = 0;
  bool settled = false;
  for (int count = 0; count < kMaxPasses && !settled; ++count) {
    previous = std::move(pass);
    pass = std::make_unique<Pass>(previous.get(), false);
    pass->only_grow = count >= kFreePasses;
    failures = run_pass(*pass, listing, nullptr);
    placement_errors = place(pass->program());
    settled = previous != nullptr && pass->agrees_with(*previous);
  }
  if (failures > 0) {
    Pass explaining(previous.get(), true);
    explaining.only_grow = pass->only_grow;
    explaining.macro_names.assign(listing.macro_names.begin(), listing.macro_names.end());
    run_pass(explaining, listing, &diagnostics);
  }
  for (const PlacementError& error : placement_errors) {
    if (error.statement == nullptr) {
      diagnostics.add(listing.files[0], error.message);
    } else {
      diagnostics.add(listing, *error.statement, {error.statement->operands[0], error.message});
    }
  }
  if (!settled) {
    diagnostics.add(listing.files[0],
                    "addresses never settle; a size or a symbol must depend on its own value");
  }
  diagnostics.throw_if_any();
  Program program = std::move(*pass).result();
  program.files = listing.files;
  check_entries(program, diagnostics);
  diagnostics.throw_if_any();
  return program;
}

}  // namespace kiln::isa
