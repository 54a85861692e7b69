/* Dutch. */
#include "src/text/european/european-private.h"

#define WEEKDAY "(ma|di|wo|do|vr|za|zo)"

static const ClttsAbbreviation abbreviations[] = {
  TITLE ("dhr.", "de heer"),
  TITLE ("mevr.", "mevrouw"),
  TITLE ("mw.", "mevrouw"),
  TITLE ("dr.", "dokter"),
  TITLE ("prof.", "professor"),
  TITLE ("drs.", "doctorandus"),
  TITLE ("ir.", "ingenieur"),
  TITLE ("ing.", "ingenieur"),
  TITLE ("mr.", "meester"),
  TITLE ("St.", "Sint"),
  NUMBERED ("nr.", "nummer"),
  NUMBERED ("blz.", "bladzijde"),
  NUMBERED ("p.", "pagina"),
  NUMBERED ("art.", "artikel"),
  INSIDE ("tel.", "telefoon"),
  NUMBERED ("jan.", "januari"),
  NUMBERED ("jun.", NULL),
  NUMBERED ("jul.", NULL),
  INSIDE ("bijv.", "bijvoorbeeld"),
  INSIDE ("bv.", "bijvoorbeeld"),
  INSIDE ("o.a.", "onder andere"),
  INSIDE ("d.w.z.", "dat wil zeggen"),
  INSIDE ("m.a.w.", "met andere woorden"),
  INSIDE ("i.p.v.", "in plaats van"),
  INSIDE ("i.v.m.", "in verband met"),
  INSIDE ("m.b.t.", "met betrekking tot"),
  INSIDE ("t.o.v.", "ten opzichte van"),
  INSIDE ("t.a.v.", "ter attentie van"),
  INSIDE ("d.m.v.", "door middel van"),
  INSIDE ("n.a.v.", "naar aanleiding van"),
  INSIDE ("m.b.v.", "met behulp van"),
  INSIDE ("t/m", "tot en met"),
  INSIDE ("ca.", "circa"),
  INSIDE ("incl.", "inclusief"),
  INSIDE ("excl.", "exclusief"),
  INSIDE ("resp.", "respectievelijk"),
  INSIDE ("evt.", "eventueel"),
  INSIDE ("nl.", "namelijk"),
  INSIDE ("zgn.", "zogenaamde"),
  INSIDE ("max.", "maximaal"),
  INSIDE ("ong.", "ongeveer"),
  LAST ("enz.", "enzovoort"),
  LAST ("etc.", "et cetera"),
  LAST ("e.d.", "en dergelijke"),
  LAST ("a.u.b.", "alstublieft"),
  LAST ("z.s.m.", "zo snel mogelijk"),
  LAST ("v.Chr.", "voor Christus"),
  LAST ("n.Chr.", "na Christus"),
  LAST ("jl.", "jongstleden"),
  LAST ("a.s.", "aanstaande"),
  LAST ("feb.", "februari"),
  LAST ("mrt.", "maart"),
  LAST ("apr.", "april"),
  LAST ("aug.", "augustus"),
  LAST ("sep.", "september"),
  LAST ("sept.", "september"),
  LAST ("okt.", "oktober"),
  LAST ("nov.", "november"),
  LAST ("dec.", "december"),
  { 0 },
};

static const ClttsUnit units[] = {
  { " € EUR euro ", "euro", .hundredth = "¢" },
  { " ¢ ct ", "cent" },
  { " $ US$ USD ", "dollar", .hundredth = "¢" },
  { " £ GBP ", "pond" },
  { " CHF ", "frank" },
  { " ¥ ", "yen" },
  { " % ", "procent" },
  { " °C ", "graad Celsius|graden Celsius" },
  { " °F ", "graad Fahrenheit|graden Fahrenheit" },
  { " ° ", "graad|graden" },
  { " km ", "kilometer" },
  { " m ", "meter" },
  { " cm ", "centimeter" },
  { " mm ", "millimeter" },
  { " m² m2 ", "vierkante meter" },
  { " km² km2 ", "vierkante kilometer" },
  { " m³ m3 ", "kubieke meter" },
  { " km/h km/u ", "kilometer per uur" },
  { " m/s ", "meter per seconde" },
  { " kg ", "kilogram" },
  { " g ", "gram" },
  { " mg ", "milligram" },
  { " l L ", "liter" },
  { " ml mL ", "milliliter" },
  { " h u ", "uur" },
  { " min ", "minuut|minuten" },
  { " s sec ", "seconde|seconden" },
  { " W ", "watt" },
  { " kW ", "kilowatt" },
  { " kWh ", "kilowattuur" },
  { " V ", "volt" },
  { " hPa ", "hectopascal" },
  { " MB ", "megabyte" },
  { " GB ", "gigabyte" },
  { " mln ", "miljoen" },
  { " mld ", "miljard" },
  { NULL },
};

static const ClttsPair character_names[] = { { ".", "punt" }, { ",", "komma" },
  { ";", "puntkomma" }, { ":", "dubbele punt" }, { "!", "uitroepteken" }, { "?", "vraagteken" },
  { "-", "streepje" }, { "_", "liggend streepje" }, { "'", "apostrof" },
  { "\"", "aanhalingsteken" }, { "(", "haakje openen" }, { ")", "haakje sluiten" },
  { "[", "blokhaak openen" }, { "]", "blokhaak sluiten" }, { "{", "accolade openen" },
  { "}", "accolade sluiten" }, { "/", "schuine streep" }, { "\\", "backslash" },
  { "@", "apenstaartje" }, { "#", "hekje" }, { "$", "dollar" }, { "%", "procent" }, { "&", "en" },
  { "*", "sterretje" }, { "+", "plus" }, { "=", "is" }, { "<", "kleiner dan" },
  { ">", "groter dan" }, { "|", "verticale streep" }, { "~", "tilde" }, { "^", "dakje" },
  { "`", "accent grave" }, { "€", "euro" }, { "§", "paragraaf" }, { "×", "keer" },
  { "÷", "gedeeld door" }, { "−", "min" }, { " ", "spatie" }, { NULL } };

static const ClttsPair ordinal_endings[] = { { "e", "ordinal" }, { "de", "ordinal" },
  { "ste", "ordinal" }, { NULL } };

static gboolean
say_weekdays (const ClttsMatch *match, GString *out)
{
  static const ClttsPair days[] = { { "ma", "maandag" }, { "di", "dinsdag" }, { "wo", "woensdag" },
    { "do", "donderdag" }, { "vr", "vrijdag" }, { "za", "zaterdag" }, { "zo", "zondag" },
    { NULL } };

  g_string_printf (out, "%s tot en met %s", cltts_look_up (days, match->group[1]),
      cltts_look_up (days, match->group[2]));
  /* "Zo-zo" is a word. */
  return !g_str_equal (match->group[1], match->group[2]);
}

static const ClttsRule rules[] = {
  { "\\b" WEEKDAY "(?:[-–]| t/m )" WEEKDAY "\\b", NULL, say_weekdays },
  { START HOUR "\\." MINUTE " ?(?:uur|u)\\b", NULL, cltts_european_say_time },
  { START HOUR "u" MINUTE END, NULL, cltts_european_say_time },
  { NULL },
};

const ClttsEuropean cltts_dutch = {
  .parent = {
    .code = "nl",
    .common_words =
        " de het een en van ik je jij hij zij ze wij we is zijn ben bent heb heeft hebben niet "
        "dat die dit op te met voor aan er maar om ook als bij naar uit nog wel geen wat was "
        "wordt worden jaar oud uur kost vandaag morgen mijn deze kan zal in of tot hoofdstuk ",
    .abbreviations = abbreviations,
    .openers =
        " De Het Een Ik Je Hij Zij Ze Wij We Dat Dit Die Deze Er Maar En Dan Daarna Toen In Op "
        "Als Wat Nu Ook ",
    .normalize = cltts_european_normalize,
    .say_as = cltts_european_say_as,
    .character_names = character_names,
  },
  .rules = &(ClttsRules){ .rules = rules, .makes_words = TRUE, .needs = "[0-9/–-]" },
  .units = units,
  .cardinals = { "cardinal", "cardinal", "cardinal" },
  .ordinal = "ordinal",
  .ordinal_endings = ordinal_endings,
  .comma = "komma",
  .point = "punt",
  .reads_years_in_hundreds = TRUE,
  .range = "tot",
  .noun = "\\p{Ll}",
  .labels = "(?i)\\b(?:nummer|pagina|hoofdstuk|deel|artikel) ",
  .months = { "januari", "februari", "maart", "april", "mei", "juni", "juli", "augustus",
    "september", "oktober", "november", "december" },
  .date_format = "D M Y",
  .full_hour = { "", "uur" },
  .hour_before_minutes = { "", "uur" },
};
