/* Italian. */
#include "src/text/european/european-private.h"

static const ClttsAbbreviation abbreviations[] = {
  TITLE ("sig.", "signor"),
  TITLE ("sig.ra", "signora"),
  TITLE ("sig.na", "signorina"),
  TITLE ("dott.", "dottor"),
  TITLE ("dott.ssa", "dottoressa"),
  TITLE ("dr.", "dottor"),
  TITLE ("prof.", "professor"),
  TITLE ("prof.ssa", "professoressa"),
  TITLE ("ing.", "ingegner"),
  TITLE ("avv.", "avvocato"),
  TITLE ("arch.", "architetto"),
  TITLE ("on.", "onorevole"),
  NUMBERED ("n.", "numero"),
  NUMBERED ("n°", "numero"),
  NUMBERED ("nº", "numero"),
  NUMBERED ("pag.", "pagina"),
  NUMBERED ("pagg.", "pagine"),
  NUMBERED ("p.", "pagina"),
  NUMBERED ("art.", "articolo"),
  NUMBERED ("cap.", "capitolo"),
  NUMBERED ("vol.", "volume"),
  NUMBERED ("fig.", "figura"),
  INSIDE ("tel.", "telefono"),
  INSIDE ("ad es.", "ad esempio"),
  INSIDE ("p.es.", "per esempio"),
  INSIDE ("per es.", "per esempio"),
  INSIDE ("es.", "esempio"),
  INSIDE ("cfr.", "confronta"),
  INSIDE ("ca.", "circa"),
  INSIDE ("p.za", "piazza"),
  INSIDE ("v.le", "viale"),
  INSIDE ("c.so", "corso"),
  INSIDE ("vs.", "contro"),
  LAST ("ecc.", "eccetera"),
  LAST ("etc.", "eccetera"),
  LAST ("a.C.", "avanti Cristo"),
  LAST ("d.C.", "dopo Cristo"),
  NUMBERED ("gen.", "gennaio"),
  NUMBERED ("mar.", NULL),
  NUMBERED ("mag.", NULL),
  NUMBERED ("giu.", NULL),
  NUMBERED ("lug.", NULL),
  NUMBERED ("ago.", NULL),
  NUMBERED ("set.", NULL),
  LAST ("feb.", "febbraio"),
  LAST ("apr.", "aprile"),
  LAST ("sett.", "settembre"),
  LAST ("ott.", "ottobre"),
  LAST ("nov.", "novembre"),
  LAST ("dic.", "dicembre"),
  EITHER ("S.p.A.", "società per azioni"),
  EITHER ("S.r.l.", "esse erre elle"),
  { 0 },
};

static const ClttsUnit units[] = {
  { " € EUR euro ", "euro", .hundredth = "¢" },
  { " ¢ ct ", "centesimo|centesimi" },
  { " $ US$ USD ", "dollaro|dollari", .hundredth = "¢" },
  { " £ GBP ", "sterlina|sterline", CLTTS_FEMININE },
  { " CHF ", "franco|franchi", .hundredth = "¢" },
  { " ¥ ", "yen" },
  { " % ", "per cento" },
  { " °C ", "grado Celsius|gradi Celsius" },
  { " °F ", "grado Fahrenheit|gradi Fahrenheit" },
  { " ° ", "grado|gradi" },
  { " km ", "chilometro|chilometri" },
  { " m ", "metro|metri" },
  { " cm ", "centimetro|centimetri" },
  { " mm ", "millimetro|millimetri" },
  { " m² m2 mq ", "metro quadrato|metri quadrati" },
  { " km² km2 ", "chilometro quadrato|chilometri quadrati" },
  { " m³ m3 ", "metro cubo|metri cubi" },
  { " km/h ", "chilometro orario|chilometri orari" },
  { " m/s ", "metro al secondo|metri al secondo" },
  { " kg ", "chilogrammo|chilogrammi" },
  { " g ", "grammo|grammi" },
  { " mg ", "milligrammo|milligrammi" },
  { " l L ", "litro|litri" },
  { " ml mL ", "millilitro|millilitri" },
  { " h ", "ora|ore", CLTTS_FEMININE },
  { " min ", "minuto|minuti" },
  { " s ", "secondo|secondi" },
  { " W ", "watt" },
  { " kW ", "chilowatt" },
  { " kWh ", "chilowattora" },
  { " V ", "volt" },
  { " hPa ", "ettopascal" },
  { " MB ", "megabyte" },
  { " GB ", "gigabyte" },
  { " mln ", "milione|milioni" },
  { " mld ", "miliardo|miliardi" },
  { NULL },
};

static const ClttsPair character_names[] = { { ".", "punto" }, { ",", "virgola" },
  { ";", "punto e virgola" }, { ":", "due punti" }, { "!", "punto esclamativo" },
  { "?", "punto interrogativo" }, { "-", "trattino" }, { "_", "trattino basso" },
  { "'", "apostrofo" }, { "\"", "virgolette" }, { "(", "aperta parentesi" },
  { ")", "chiusa parentesi" }, { "[", "aperta quadra" }, { "]", "chiusa quadra" },
  { "{", "aperta graffa" }, { "}", "chiusa graffa" }, { "/", "barra" },
  { "\\", "barra rovesciata" }, { "@", "chiocciola" }, { "#", "cancelletto" }, { "$", "dollaro" },
  { "%", "per cento" }, { "&", "e" }, { "*", "asterisco" }, { "+", "più" }, { "=", "uguale" },
  { "<", "minore di" }, { ">", "maggiore di" }, { "|", "barra verticale" }, { "~", "tilde" },
  { "^", "accento circonflesso" }, { "`", "accento grave" }, { "€", "euro" }, { "§", "paragrafo" },
  { "×", "per" }, { "÷", "diviso" }, { "−", "meno" }, { " ", "spazio" }, { NULL } };

static const ClttsPair ordinal_endings[] = { { "º", "ordinal-masculine" },
  { "°", "ordinal-masculine" }, { "ª", "ordinal-feminine" }, { NULL } };

static gboolean
say_century (const ClttsMatch *match, GString *out)
{
  return cltts_european_say (match, out, "ordinal-masculine", cltts_european_value (match, 1));
}

/* Of the hours, only the first is feminine. */
static gboolean
say_time (const ClttsMatch *match, GString *out)
{
  cltts_european_say_time (match, out);
  g_string_replace (out, "ventuna", "ventuno", 1);
  return TRUE;
}

static const ClttsRule rules[] = {
  { "\\b" ROMAN "(?= secolo\\b)", NULL, say_century },
  { START "0?1(?= (?:gennaio|febbraio|marzo|aprile|maggio|giugno|luglio|agosto|\\pL+bre)\\b)",
      "primo" },
  { "(?i)\\b(?:[ad]+lle|le|ore) \\K" HOUR "[.,]" MINUTE END, NULL, say_time },
  { START "(21):" MINUTE "(?::" MINUTE ")?(?![0-9:])", NULL, say_time },
  { START "1 (?:ora|h)\\b", "un'ora" },
  { START "1 ?%", "uno per cento" },
  { NULL },
};

const ClttsEuropean cltts_italian = {
  .parent = {
    .code = "it",
    .common_words =
        " il lo la i gli le un una uno di del della dei delle e è che non per con in da sono "
        "ho ha hanno abbiamo sei siamo io lui lei noi si ma come più molto questo questa "
        "anche al alla alle all nel nella sul mi ti ci perché anni oggi costa grazie ciao a o "
        "tra fra su capitolo era essere ",
    .abbreviations = abbreviations,
    .openers =
        " Il Lo La L Gli Le Un Una Io Lui Lei Noi È Questo Questa Ma E Poi Dopo In Per Non Si "
        "Se Quando Oggi ",
    .trusts_icu = TRUE,
    .normalize = cltts_european_normalize,
    .say_as = cltts_european_say_as,
    .character_names = character_names,
  },
  .rules = &(ClttsRules){ .rules = rules, .makes_words = TRUE, .needs = "[0-9IVX]" },
  .units = units,
  .cardinals = { "cardinal-masculine", "cardinal-feminine", "cardinal-masculine" },
  .ordinal = "ordinal-masculine",
  .ordinal_endings = ordinal_endings,
  .noun = "\\p{Ll}",
  .last_regnal_ordinal = 39,
  .comma = "virgola",
  .point = "punto",
  .range = "a",
  .feminine =
      "1 (?!\\pL*(?:ema|amma)\\b)(?:\\pL*(?:a|zione|sione|tà)|notte|parte|classe|luce|mano|"
      "foto)\\b",
  .labels =
      "(?i)\\b(?:numero|pagina|capitolo|articolo|linea|sala|binario|livello|anno|parte|il|nel|"
      "dal|del) ",
  .after_millions = "di",
  .before_cents = "e",
  .months = { "gennaio", "febbraio", "marzo", "aprile", "maggio", "giugno", "luglio", "agosto",
    "settembre", "ottobre", "novembre", "dicembre" },
  .date_format = "D M Y",
  .full_hour = { "", "", CLTTS_FEMININE },
  .hour_before_minutes = { "", "e", CLTTS_FEMININE },
};
