/* Polish. ICU has no Polish ordinals, so they are made here. */
#include <string.h>

#include "src/text/european/european-private.h"
#include "src/text/reading/spellout.h"

#define MONTH \
  "(?:stycznia|lutego|marca|kwietnia|maja|czerwca|lipca|sierpnia|września|października|" \
  "listopada|grudnia)\\b"
#define LAST_ORDINAL 9999

static const ClttsAbbreviation abbreviations[] = {
  TITLE ("dr.?", "doktor"),
  TITLE ("prof.", "profesor"),
  TITLE ("mgr.?", "magister"),
  TITLE ("inż.", "inżynier"),
  TITLE ("ks.", "ksiądz"),
  TITLE ("gen.", "generał"),
  TITLE ("św.", NULL),
  TITLE ("im.", "imienia"),
  TITLE ("p.", NULL),
  TITLE ("ul.", "ulica"),
  TITLE ("al.", "aleja"),
  TITLE ("pl.", "plac"),
  NUMBERED ("nr.?", "numer"),
  NUMBERED ("str.", "strona"),
  NUMBERED ("s.", "strona"),
  NUMBERED ("art.", "artykuł"),
  INSIDE ("tel.", "telefon"),
  NUMBERED ("godz.", NULL),
  NUMBERED ("ok.", "około"),
  NUMBERED ("ust.", "ustęp"),
  NUMBERED ("pkt.?", "punkt"),
  INSIDE ("np.", "na przykład"),
  INSIDE ("m.in.", "między innymi"),
  INSIDE ("tzn.", "to znaczy"),
  INSIDE ("tj.", "to jest"),
  INSIDE ("tzw.", NULL),
  INSIDE ("wg", "według"),
  INSIDE ("ds.", "do spraw"),
  INSIDE ("zob.", "zobacz"),
  INSIDE ("por.", NULL),
  INSIDE ("woj.", NULL),
  INSIDE ("ww.", NULL),
  LAST ("itd.", "i tak dalej"),
  LAST ("itp.", "i tym podobne"),
  LAST ("p.n.e.", "przed naszą erą"),
  LAST ("n.e.", "naszej ery"),
  LAST ("br.", "bieżącego roku"),
  EITHER ("tys.", NULL),
  EITHER ("r.", NULL),
  EITHER ("w.", NULL),
  { 0 },
};

static const ClttsUnit units[] = {
  { " € EUR ", "euro", CLTTS_NEUTER, .hundredth = "¢" },
  { " ¢ ct ", "cent|centy|centów|centa" },
  { " $ US$ USD ", "dolar|dolary|dolarów|dolara", .hundredth = "¢" },
  { " £ GBP ", "funt|funty|funtów|funta" },
  { " CHF ", "frank|franki|franków|franka" },
  { " ¥ ", "jen|jeny|jenów|jena" },
  { " % ", "procent|procent|procent|procent" },
  { " °C ", "stopień Celsjusza|stopnie Celsjusza|stopni Celsjusza|stopnia Celsjusza" },
  { " °F ", "stopień Fahrenheita|stopnie Fahrenheita|stopni Fahrenheita|stopnia Fahrenheita" },
  { " ° ", "stopień|stopnie|stopni|stopnia" },
  { " km ", "kilometr|kilometry|kilometrów|kilometra" },
  { " m ", "metr|metry|metrów|metra" },
  { " cm ", "centymetr|centymetry|centymetrów|centymetra" },
  { " mm ", "milimetr|milimetry|milimetrów|milimetra" },
  { " m² m2 ", "metr kwadratowy|metry kwadratowe|metrów kwadratowych|metra kwadratowego" },
  { " km² km2 ",
      "kilometr kwadratowy|kilometry kwadratowe|kilometrów kwadratowych|kilometra kwadratowego" },
  { " m³ m3 ", "metr sześcienny|metry sześcienne|metrów sześciennych|metra sześciennego" },
  { " km/h ",
      "kilometr na godzinę|kilometry na godzinę|kilometrów na godzinę|kilometra na godzinę" },
  { " m/s ", "metr na sekundę|metry na sekundę|metrów na sekundę|metra na sekundę" },
  { " kg ", "kilogram|kilogramy|kilogramów|kilograma" },
  { " g ", "gram|gramy|gramów|grama" },
  { " mg ", "miligram|miligramy|miligramów|miligrama" },
  { " l L ", "litr|litry|litrów|litra" },
  { " ml mL ", "mililitr|mililitry|mililitrów|mililitra" },
  { " h godz ", "godzina|godziny|godzin|godziny", CLTTS_FEMININE },
  { " min ", "minuta|minuty|minut|minuty", CLTTS_FEMININE },
  { " s sek ", "sekunda|sekundy|sekund|sekundy", CLTTS_FEMININE },
  { " W ", "wat|waty|watów|wata" },
  { " kW ", "kilowat|kilowaty|kilowatów|kilowata" },
  { " kWh ", "kilowatogodzina|kilowatogodziny|kilowatogodzin|kilowatogodziny", CLTTS_FEMININE },
  { " V ", "wolt|wolty|woltów|wolta" },
  { " hPa ", "hektopaskal|hektopaskale|hektopaskali|hektopaskala" },
  { " MB ", "megabajt|megabajty|megabajtów|megabajta" },
  { " GB ", "gigabajt|gigabajty|gigabajtów|gigabajta" },
  { " zł PLN ", "złoty|złote|złotych|złotego", .hundredth = "gr" },
  { " gr ", "grosz|grosze|groszy|grosza" },
  { " tys ", "tysiąc|tysiące|tysięcy|tysiąca" },
  { " mln ", "milion|miliony|milionów|miliona" },
  { " mld ", "miliard|miliardy|miliardów|miliarda" },
  { NULL },
};

static const ClttsPair character_names[] = { { ".", "kropka" }, { ",", "przecinek" },
  { ";", "średnik" }, { ":", "dwukropek" }, { "!", "wykrzyknik" }, { "?", "znak zapytania" },
  { "-", "łącznik" }, { "_", "podkreślnik" }, { "'", "apostrof" }, { "\"", "cudzysłów" },
  { "(", "lewy nawias" }, { ")", "prawy nawias" }, { "[", "lewy nawias kwadratowy" },
  { "]", "prawy nawias kwadratowy" }, { "{", "lewa klamra" }, { "}", "prawa klamra" },
  { "/", "ukośnik" }, { "\\", "ukośnik wsteczny" }, { "@", "małpa" }, { "#", "krzyżyk" },
  { "$", "dolar" }, { "%", "procent" }, { "&", "i" }, { "*", "gwiazdka" }, { "+", "plus" },
  { "=", "równa się" }, { "<", "mniejsze niż" }, { ">", "większe niż" }, { "|", "kreska pionowa" },
  { "~", "tylda" }, { "^", "daszek" }, { "`", "grawis" }, { "€", "euro" }, { "§", "paragraf" },
  { "×", "razy" }, { "÷", "podzielić przez" }, { "−", "minus" }, { " ", "spacja" }, { NULL } };

/* The ordinals without their endings. */
static const gchar *const ones[] = { "zerow", "pierwsz", "drug", "trzec", "czwart", "piąt", "szóst",
  "siódm", "ósm", "dziewiąt", "dziesiąt", "jedenast", "dwunast", "trzynast", "czternast",
  "piętnast", "szesnast", "siedemnast", "osiemnast", "dziewiętnast" };
static const gchar *const tens[] = { "dwudziest", "trzydziest", "czterdziest", "pięćdziesiąt",
  "sześćdziesiąt", "siedemdziesiąt", "osiemdziesiąt", "dziewięćdziesiąt" };
static const gchar *const hundreds[] = { "setn", "dwusetn", "trzechsetn", "czterechsetn",
  "pięćsetn", "sześćsetn", "siedemsetn", "osiemsetn", "dziewięćsetn" };
static const gchar *const thousands[] = { "tysięczn", "dwutysięczn" };

/* @ending: as it is after most stems: y, a, e, ą, ego, ej, ym or ych */
static void
say_stem (GString *out, const gchar *stem, const gchar *ending)
{
  gboolean is_soft =
      g_str_equal (stem, "trzec") || (g_str_equal (stem, "drug") && strchr ("ye", *ending));

  cltts_say (out, stem);
  if (is_soft)
    g_string_append_c (out, 'i');
  g_string_append (out, ending + (is_soft && *ending == 'y'));
}

/* Only the last two digits are ordinal words, or else the last that is not 0. */
static gboolean
say_declined (GString *out, guint64 number, const gchar *ending)
{
  guint last = number % 100 ? number % 100 : (number % 1000 ? number % 1000 : number);

  if (number > LAST_ORDINAL || last / 1000 > G_N_ELEMENTS (thousands))
    return FALSE;
  if (number > last)
    cltts_spellout_say (out, "pl", "numbering", (gdouble) (number - last));
  if (last >= 100) {
    say_stem (out, last >= 1000 ? thousands[last / 1000 - 1] : hundreds[last / 100 - 1], ending);
    return TRUE;
  }
  if (last >= 20)
    say_stem (out, tens[last / 10 - 2], ending);
  if (last < 20 || last % 10)
    say_stem (out, ones[last < 20 ? last : last % 10], ending);
  return TRUE;
}

static gboolean
say_ordinal_alone (GString *out, guint64 number)
{
  return say_declined (out, number, "y");
}

/* The noun's ending and the preposition tell the gender and the case well enough. */
static const gchar *
choose_ending (const ClttsMatch *match)
{
  gboolean is_locative = cltts_match_follows (match, "(?i)\\b(?:we?|na|po|przy|o) ");
  gboolean is_genitive = cltts_match_follows (match, "(?i)\\b(?:do|od|ze?|dla|koło) ");

  if (cltts_match_follows (match, "(?i)\\b(?:latach|lat) "))
    return "ych";
  if (cltts_match_precedes (match, " \\pL+[ąę]\\b"))
    return "ą";
  if (cltts_match_precedes (
          match, " (?:\\pL+[iy]|klasie|rundzie|minucie|połowie|lidze|stronie|godzinie)\\b"))
    return "ej";
  if (cltts_match_precedes (match, " \\pL+em\\b") ||
      (is_locative && cltts_match_precedes (match, " (?:\\pL+(?:u|ie|rze)\\b|[rw]\\.)")))
    return "ym";
  if (cltts_match_precedes (match, " (?:" MONTH "|dnia\\b|\\pL+u\\b|[rw]\\.)") ||
      (is_genitive && cltts_match_precedes (match, " \\pL+a\\b")))
    return "ego";
  if (cltts_match_precedes (match, " \\pL+a\\b"))
    return "a";
  return cltts_match_precedes (match, " \\pL+[eo]\\b") ? "e" : "y";
}

static gboolean
say_ordinal (const ClttsMatch *match, GString *out)
{
  return say_declined (out, cltts_european_value (match, 1), choose_ending (match));
}

static gboolean
say_genitive (const ClttsMatch *match, GString *out)
{
  return say_declined (out, cltts_european_value (match, 1), "ego");
}

/* The name's ending tells the gender and the case, although "a" may also be a man's genitive. */
static gboolean
say_regnal_number (const ClttsMatch *match, GString *out)
{
  const gchar *ending = "y";

  if (cltts_match_follows (match, "(?:Elżbieta|Katarzyna|Izabela|Maria) "))
    ending = "a";
  else if (cltts_match_follows (match, "a "))
    ending = "ego";
  else if (cltts_match_follows (match, "em "))
    ending = "ym";
  return say_declined (out, cltts_european_value (match, 1), ending);
}

static gboolean
say_time (const ClttsMatch *match, GString *out)
{
  guint minute = cltts_european_value (match, 2);
  const gchar *ending = "a";

  if (cltts_match_follows (match, "(?i)\\b(?:o|od|do|po|około|koło) (?:godzin\\pL* )?"))
    ending = "ej";
  else if (cltts_match_follows (match, "(?i)\\b(?:przed|na|między) (?:godzin\\pL* )?"))
    ending = "ą";
  say_declined (out, cltts_european_value (match, 1), ending);
  cltts_say (out, minute > 0 && minute < 10 ? "zero" : "");
  return minute == 0 || cltts_european_say (match, out, "numbering", minute);
}

static const gchar *
find_case (const ClttsMatch *match)
{
  if (cltts_match_follows (
          match, "(?i)\\b(?:około|od|do|bez|dla|powyżej|poniżej|spośród|w ciągu) "))
    return "-genitive";
  if (cltts_match_precedes (match, " \\pL+mi\\b"))
    return "-instrumental";
  return cltts_match_precedes (match, " \\pL{2,}ach\\b") ? "-locative" : "";
}

static const ClttsRule rules[] = {
  { "\\b([Oo] )godz\\.", "\\1godzinie" },
  { "\\b([OoDd][do] )godz\\.", "\\1godziny" },
  { "(?<![0-9] )\\bgodz\\.(?= [0-9])", "godzina" },
  { "\\b((?:[Nn]a|[Pp]rzy|[Zz]|[Dd]o|[Oo]d) )ul\\.", "\\1ulicy" },
  { "\\bgodzin(?:a|ie|y) \\K" HOUR "(?:[.:]" MINUTE ")?" END, NULL, say_time },
  { "\\b[Oo] \\K" HOUR "\\." MINUTE END "(?! ?(?:%|zł|proc))", NULL, say_time },
  { START HOUR ":" MINUTE END "(?!:)", NULL, say_time },
  { MONTH " \\K([12][0-9]{3})" END, NULL, say_genitive },
  { START "([0-9]{1,2})\\.?(?= " MONTH ")", NULL, say_genitive },
  { START "([0-9]{3,4})(?= (?:r\\.|roku?\\b))", NULL, say_ordinal },
  { "\\b" ROMAN "(?= (?:w\\.|wiek|wojn))", NULL, say_ordinal },
  { START "([0-9]{1,3})\\.(?= \\pL)", NULL, say_ordinal },
  { "(?i)\\blat(?:ach)? \\K([1-9]0)(?:\\.(?=,)|(?=\\.$))", NULL, say_ordinal },
  { "\\b\\p{Lu}\\p{Ll}+ \\K(?=[IVX]{2})" ROMAN "\\b", NULL, say_regnal_number },
  { "(?:ego|[iy]m) \\Kr\\.(?=.)", "roku" },
  { "(?:ego|[iy]m) \\Kr(?=\\.)", "roku" },
  { "(?:ego|[iy]m) \\Kw\\.(?=.)", "wieku" },
  { "(?:ego|[iy]m) \\Kw(?=\\.)", "wieku" },
  { NULL },
};

const ClttsEuropean cltts_polish = {
  .parent = {
    .code = "pl",
    .common_words =
        " i w z na do nie się to jest są że o jak ale po od za co tak czy ja ty on ona my mam "
        "ma był była było będzie dla przez przy już tylko bardzo ten ta te tym tego jego jej "
        "lat dziś dzisiaj kosztuje oraz lub jestem który która rozdział a ",
    .abbreviations = abbreviations,
    .openers =
        " To Ten Ta On Ona Oni My Ja Ale I A Potem W Na Nie Jest Czy Gdy Po Od Do Dziś Był "
        "Była Było ",
    .normalize = cltts_european_normalize,
    .say_as = cltts_european_say_as,
    .character_names = character_names,
  },
  .rules = &(ClttsRules){ .rules = rules, .makes_words = TRUE, .needs = "[0-9IVX]|ul" },
  .units = units,
  .cardinals = { "cardinal-masculine", "cardinal-feminine", "cardinal-neuter" },
  .say_ordinal = say_ordinal_alone,
  .comma = "przecinek",
  .point = "kropka",
  .range = "do",
  .noun = "\\p{Ll}",
  .feminine =
      "1 \\pL+a\\b|\\S*2 (?:\\pL+(?:[^aeiouyó]ki|iny|uty|cje|ice|ści)|osoby|sekundy|kobiety|"
      "strony|rzeczy|noce|kawy|siostry|klasy)\\b",
  .neuter = "1 \\pL+[oeę]\\b",
  .labels = "(?i)\\b(?:numer|stron\\pL+|rozdział|artykuł|punkt|linia|sala|peron|poziom|krok) ",
  .find_case = find_case,
  .before_cents = "",
  .months = { "stycznia", "lutego", "marca", "kwietnia", "maja", "czerwca", "lipca", "sierpnia",
    "września", "października", "listopada", "grudnia" },
  .date_format = "D M Y",
  .full_hour = { "", "godzina|godziny|godzin|godziny", CLTTS_FEMININE },
  .hour_before_minutes = { "", "godzina|godziny|godzin|godziny", CLTTS_FEMININE },
};
