// The values of --input, --output and --attr. Every failure is an InputError.
#pragma once

#include <set>

#include "tools/cases/reference/evaluate.h"
#include "tools/op/signature.h"

namespace kiln::cases {

// "NAME=VALUE", divided. `option` is for the message.
std::pair<std::string, std::string> name_and_value(std::string_view option, std::string_view text);

// The sizes that --param names, for the expressions in shapes, values and attributes.
class Dimensions final : public reference::Scope {
 public:
  explicit Dimensions(const std::vector<std::string>& assignments);

  // With each {EXPRESSION} replaced.
  std::string expand(std::string_view text);
  // From "[TYPE:SHAPE:]PATH"; or generated, from "TYPE:SHAPE[=EXPRESSION]". `path` gets the file's.
  op::Tensor input(const std::string& name, std::string_view text, std::string& path);
  // From "[TYPE:SHAPE:]PATH", or from "TYPE:SHAPE" for one that is not saved.
  op::Tensor output(std::string_view text, std::string& path);

  // Throws if one was given that nothing has used.
  void require_all_used() const;

 private:
  std::optional<reference::Value> find(const std::string& name) override;
  [[nodiscard]] std::vector<std::string_view> names() const override;
  reference::Value query(const std::string& function, const std::string& name,
                         const std::optional<reference::Value>& device) override;

  tensor::Shape shape_of(std::string_view text);
  // Removes a leading "TYPE:SHAPE", and gives an empty tensor if there is none.
  op::Tensor take_type_and_shape(std::string_view& text);
  void generate(op::Tensor& tensor, const std::string& name, std::string_view expression);

  std::map<std::string, double> sizes_;
  std::set<std::string> unused_;
};

}  // namespace kiln::cases
