#include <cstdint>
#include <map>

#include <fmt/format.h>

#include <lapsrl/core/text/characters.hpp>
#include <lapsrl/experiment/output/display.hpp>

namespace lapsrl {
namespace {

/// Empty for a character that is not set as mathematics.
std::string_view math_symbol(char32_t code) {
  static const std::map<char32_t, std::string_view> symbols = {
      {U'α', "\\alpha"},      {U'β', "\\beta"},    {U'γ', "\\gamma"},    {U'δ', "\\delta"},
      {U'ε', "\\varepsilon"}, {U'ϵ', "\\epsilon"}, {U'ζ', "\\zeta"},     {U'η', "\\eta"},
      {U'θ', "\\theta"},      {U'ι', "\\iota"},    {U'κ', "\\kappa"},    {U'λ', "\\lambda"},
      {U'μ', "\\mu"},         {U'ν', "\\nu"},      {U'ξ', "\\xi"},       {U'ο', "o"},
      {U'π', "\\pi"},         {U'ρ', "\\rho"},     {U'ς', "\\varsigma"}, {U'σ', "\\sigma"},
      {U'τ', "\\tau"},        {U'υ', "\\upsilon"}, {U'φ', "\\varphi"},   {U'ϕ', "\\phi"},
      {U'χ', "\\chi"},        {U'ψ', "\\psi"},     {U'ω', "\\omega"},    {U'Γ', "\\Gamma"},
      {U'Δ', "\\Delta"},      {U'Θ', "\\Theta"},   {U'Λ', "\\Lambda"},   {U'Ξ', "\\Xi"},
      {U'Π', "\\Pi"},         {U'Σ', "\\Sigma"},   {U'Φ', "\\Phi"},      {U'Ψ', "\\Psi"},
      {U'Ω', "\\Omega"},      {U'−', "-"},         {U'≤', "\\leq"},      {U'≥', "\\geq"},
      {U'≈', "\\approx"},     {U'≠', "\\neq"},     {U'∞', "\\infty"},    {U'√', "\\surd"},
      {U'→', "\\to"},         {U'∇', "\\nabla"},   {U'ℓ', "\\ell"},      {U'₀', "{}_0"},
      {U'₁', "{}_1"},         {U'₂', "{}_2"}};
  const auto found = symbols.find(code);
  return found != symbols.end() ? found->second : "";
}

/// Whether LaTeX's default font encoding can set a character beyond ASCII.
bool is_built_in(char32_t code) {
  constexpr std::u32string_view lacking = U"ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ";
  constexpr std::u32string_view signs = U"\u00A0§°±²³µ·¹–—‘’“”…€£";
  return (code >= U'À' && code <= U'ž' && lacking.find(code) == lacking.npos) ||
         signs.find(code) != signs.npos;
}

std::string escape_ascii(char c) {
  if (std::string_view("#$%&_{}").find(c) != std::string_view::npos) return {'\\', c};
  return c == '\\'  ? "\\textbackslash{}"
         : c == '~' ? "\\textasciitilde{}"
         : c == '^' ? "\\textasciicircum{}"
         : c == '<' ? "\\textless{}"
         : c == '>' ? "\\textgreater{}"
         : c == '|' ? "\\textbar{}"
                    : std::string(1, c);
}

}  // namespace

std::string escape_latex(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const auto [code, character, is_valid] = detail::take_character(text);
    if (!is_valid) {
      escaped += '?';
    } else if (code < 0x80) {
      escaped += escape_ascii(character[0]);
    } else if (!math_symbol(code).empty()) {
      escaped += fmt::format("\\ensuremath{{{}}}", math_symbol(code));
    } else if (is_built_in(code)) {
      escaped += character;
    } else {
      escaped += fmt::format("{{\\ifdefined\\Umathchar {}\\else[U+{:04X}]\\fi}}", character,
                             std::uint32_t{code});
    }
  }
  return escaped;
}

}  // namespace lapsrl
