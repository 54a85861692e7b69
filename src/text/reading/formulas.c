#include "src/text/reading/formulas.h"

#include "opencl/base/regex.h"
#include "src/text/core/rewrite.h"

/* A command's argument: a group, which may hold groups of its own, or one character. */
#define ARGUMENT " ?(?|\\{((?:[^{}]|\\{(?:[^{}]|\\{[^{}]*\\})*\\})*)\\}|([\\pL\\pN]))"
/* Fractions and roots are converted from the outside in, as deep as this. */
#define MAX_DEPTH 3

/* A command that is not here is read by its name, as \alpha and \log are. */
static const ClttsPair commands[] = {
  { "times", "×" },
  { "cdot", "×" },
  { "ast", "×" },
  { "div", "÷" },
  { "pm", "±" },
  { "le", "≤" },
  { "leq", "≤" },
  { "ge", "≥" },
  { "geq", "≥" },
  { "lt", "<" },
  { "gt", ">" },
  { "ne", "≠" },
  { "neq", "≠" },
  { "approx", "≈" },
  { "sim", "≈" },
  { "equiv", "=" },
  { "infty", "∞" },
  { "to", "→" },
  { "rightarrow", "→" },
  { "Rightarrow", "⇒" },
  { "implies", "⇒" },
  { "sum", "∑" },
  { "int", "∫" },
  { "in", "∈" },
  { "pi", "π" },
  { "sin", "sine" },
  { "cos", "cosine" },
  { "tan", "tangent" },
  { "ln", "the natural log of" },
  { "lim", "the limit" },
  { "prod", "the product of" },
  { "ldots", "…" },
  { "cdots", "…" },
  { "dots", "…" },
  { "degree", "°" },
  { "left", "" },
  { "right", "" },
  { "big", "" },
  { "Big", "" },
  { "quad", "" },
  { "qquad", "" },
  { "displaystyle", "" },
  { "text", "" },
  { "textbf", "" },
  { "textit", "" },
  { "mathrm", "" },
  { "mathbf", "" },
  { "mathit", "" },
  { "mathbb", "" },
  { "mathcal", "" },
  { "boxed", "" },
  { "operatorname", "" },
  { NULL },
};

static gboolean
convert_command (const ClttsMatch *match, GString *out)
{
  const gchar *sign = cltts_look_up (commands, match->group[1]);

  g_string_printf (out, " %s ", sign ? sign : match->group[1]);
  return TRUE;
}

/* Two letters side by side are a product, unless they are a text's. */
static gboolean
part_letters (const ClttsMatch *match, GString *out)
{
  g_string_printf (out, "%c %c", match->start[0], match->start[1]);
  return !cltts_match_follows (match, "\\\\(?:text\\w*|mathrm|operatorname)\\{[^}]*") &&
      !cltts_is_listed (match->group[0], " or if is to of in km cm mm kg ");
}

static const ClttsRule structure_rules[] = {
  { "\\\\(sum|int|prod)_" ARGUMENT "\\^" ARGUMENT, "\\\\\\1 from \\2 to \\3 of " },
  { "(?<=[0-9])(?=\\\\[dt]?frac)\\\\", " \\\\" },
  { "\\\\[dt]?frac(?|\\{([0-9]{1,2})\\}|([0-9]))(?|\\{([0-9]{1,2})\\}|([0-9]))", "\\1⁄\\2" },
  { "\\\\[dt]?frac" ARGUMENT ARGUMENT, " \\1 ∕ \\2 " },
  { "\\\\sqrt\\[3\\]" ARGUMENT, " ∛\\1 " },
  { "\\\\sqrt" ARGUMENT, " √\\1 " },
  { NULL },
};

static const ClttsRule sign_rules[] = {
  { "\\\\(?:begin|end)\\{[a-z*]+\\}|&", " " },
  { "\\^\\{?\\\\circ\\}?", "°" },
  { "\\{,\\}", "," },
  { "(?<![\\\\\\pL])[A-Za-z]{2}(?!\\pL)", NULL, part_letters },
  { "\\\\\\\\", ", " },
  { "\\\\([A-Za-z]+)", NULL, convert_command },
  { "\\\\[,;:! ]", " " },
  { "\\\\(?=[%$#{}])", "" },
  { "\\^\\{ *(-?[\\pL\\pN.]+) *\\}", "^\\1" },
  { "\\^\\{([^{}]*)\\}", "^(\\1)" },
  { "_", " " },
  { "[{}]", " " },
  { "(?<=[\\pL\\pN)]) *- *", " − " },
  { "(?<![\\^(])-(?= ?\\pL)", "− " },
  { " *\\* *", " × " },
  { "(?<![0-9]) */ *| */ *(?![0-9])", " ∕ " },
  { "[=<>+]", " \\0 " },
  { "(?<= ) +|^ +| +$", "" },
  { NULL },
};

static gboolean
convert_formula (const ClttsMatch *match, GString *out)
{
  static ClttsRules structure = { .rules = structure_rules, .needs = "\\\\" };
  static ClttsRules signs = { .rules = sign_rules };
  g_autoptr (ClttsText) formula = cltts_text_from_utf8 (match->group[1]);
  g_autofree gchar *converted = NULL;

  for (guint depth = 0; depth < MAX_DEPTH; depth++)
    cltts_rewrite (formula, &structure, NULL);
  cltts_rewrite (formula, &signs, NULL);
  converted = cltts_text_to_utf8 (formula);
  g_string_append (out, converted);
  return TRUE;
}

/* Two dollar signs may as well belong to two prices, with words between them. */
static gboolean
convert_if_formula (const ClttsMatch *match, GString *out)
{
  const gchar *content = match->group[1];

  if (!cltts_regex_matches ("\\\\[A-Za-z]", content) &&
      cltts_regex_matches ("\\pL{3} \\pL{3}|^[0-9.,]+[kKmM]? \\pL{2}|[-–/(]$", content))
    return FALSE;
  return convert_formula (match, out);
}

static const ClttsRule rules[] = {
  { "\\$\\$(?![$ ]*\\$)([^$]+)\\$\\$", NULL, convert_if_formula },
  { "\\\\\\((.+?)\\\\\\)", NULL, convert_formula },
  /* Markdown also escapes the brackets of "\[1\]". */
  { "\\\\\\[(?![\\w ]*\\\\\\])(.+?)\\\\\\]", NULL, convert_formula },
  { "(?<![\\pL\\pN\\\\$])\\$(?![ $])((?:[^$\\\\]|\\\\.)+)(?<! )\\$(?![0-9$])", NULL,
      convert_if_formula },
  /* Some write a command with no dollars around it. */
  { "(?<![\\pL\\pN:\\\\])(\\\\(?:[dt]?frac|sqrt|boxed|text)(?:\\{(?:[^{}]|\\{[^{}]*\\})*\\})+|"
    "\\\\(?:times|cdot|div|pm|approx|leq|geq|neq|pi)\\b)",
      NULL, convert_formula },
  { "\\\\(?=[$%])", "" },
  { NULL },
};

void
cltts_formulas_convert (ClttsText *sentence)
{
  static ClttsRules formulas = { .rules = rules, .needs = "\\\\|\\$.*\\$" };

  cltts_rewrite (sentence, &formulas, NULL);
}
