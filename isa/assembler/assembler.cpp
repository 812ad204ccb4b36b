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
  return program;
}

}  // namespace kiln::isa
