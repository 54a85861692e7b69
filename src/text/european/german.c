/* German. A full stop after a number makes an ordinal, whose ending depends on the word before. */
#include "src/text/european/european-private.h"

#define MONTH \
  "(?:Januar|Jänner|Februar|März|April|Mai|Juni|Juli|August|September|Oktober|November|" \
  "Dezember|Jan|Feb|Mär|Apr|Jun|Jul|Aug|Sept?|Okt|Nov|Dez)\\b"
#define PREPOSITION "(?:an|auf|aus|bei|in|mit|nach|seit|von|vor|zu|ab|während|wegen|hinter|unter)"
/* After these, an ordinal ends in -en. */
#define OBLIQUE \
  "(?i)\\b(?:am|im|vom|zum|zur|beim|de[mns]|ab|seit|(?:ein|mein|dein|sein|ihr|unser|" \
  "dies|jed)e[mn]|(?:ein|mein|sein|ihr)e[rs]|" PREPOSITION " der) "
#define WEAK \
  "(?i)\\b(?:der|die|das|ins|ans|aufs|fürs|jede[rs]?|diese[rs]?|(?:ein|mein|dein|sein|ihr|unser)" \
  "e) "
#define STRONG "(?i)\\b(?:ein|mein|dein|sein|ihr|unser|als|bis|und) "
#define FEMININE_NOUN \
  "(?:\\pL*(?:e|ung|heit|keit|ion|schaft|tät|rin|zahl|zeit)|Frau|Person|Nacht|Nachricht|Stadt|" \
  "Tür)\\b"
#define WEEKDAY "(Mo|Di|Mi|Do|Fr|Sa|So)"
#define DAY_OR_RANK "[0-9]{1,3}\\."
/* What is counted by Roman ordinals, as in "II. Weltkrieg". */
#define RANKED \
  "(?:Jahrhundert|Jh\\.|Weltkrieg|Kapitel|Teil|Buch|Band|Akt|Aufzug|Abschnitt|Korps|Armee|Reich)"
#define LABELS \
  "\\b(?:Nummer|Seite|Kapitel|Teil|Band|Buch|Akt|Szene|Abschnitt|Anhang|Absatz|Artikel|Gleis|" \
  "Raum|Stufe|Phase|Klasse|Typ|Platz|Linie) |§ ?"
#define OPENER "(?:Der|Die|Das|Den|Ein|Eine|Er|Sie|Es|Wir|Ich|Dann|Danach|Aber|Und|Doch|Da|Bis)\\b"

static const ClttsStopRule stop_rules[] = {
  { START DAY_OR_RANK, MONTH "|Jahrhundert|Jh\\.|FC\\b|[0-9]{1,2}\\.", FALSE },
  { "(?<![0-9])[0-9]{1,2}\\. ?[0-9]{1,2}\\.", "[12][0-9]{3}", FALSE },
  { START DAY_OR_RANK, OPENER, TRUE },
  { "\\b" ROMAN "\\.", RANKED, FALSE },
  { "(?:" OBLIQUE "|" WEAK ")" ROMAN "\\.", NULL, FALSE },
  { "\\pLstr\\.", "[0-9]", FALSE },
  { "(?:" OBLIQUE "|" WEAK "|" STRONG ")(?:[0-9]+\\.[-–/])?" DAY_OR_RANK, NULL, FALSE },
  { START DAY_OR_RANK,
      "(?:Platz|Stock|Etage|Klasse|Auflage|Liga|Bundesliga|Advent|Weltkrieg|OG|Geburtstag|"
      "Jahrestag|Spieltag|Quartal|Kapitel|Runde|Minute|Stelle)\\b",
      FALSE },
  { "\\b" WEEKDAY "\\.", "[0-9]{1,2}[.:]", FALSE },
  { "\\b" WEEKDAY "\\.?(?: ?[-–] ?| bis )" WEEKDAY "\\.", "[0-9]", FALSE },
  { NULL },
};

static const ClttsAbbreviation abbreviations[] = {
  TITLE ("Dr.", "Doktor"),
  TITLE ("Dr.med.", "Doktor der Medizin"),
  TITLE ("Prof.", "Professor"),
  TITLE ("Hr.", "Herr"),
  TITLE ("Hrn.", "Herrn"),
  TITLE ("Fr.", "Frau"),
  TITLE ("St.", "Sankt"),
  TITLE ("Dipl.-Ing.", "Diplomingenieur"),
  NUMBERED ("Nr.", "Nummer"),
  NUMBERED ("S.", "Seite"),
  INSIDE ("Abs.", "Absatz"),
  NUMBERED ("Art.", "Artikel"),
  NUMBERED ("Abb.", "Abbildung"),
  NUMBERED ("Bd.", "Band"),
  NUMBERED ("Kap.", "Kapitel"),
  INSIDE ("Tel.", "Telefon"),
  NUMBERED ("Tab.", "Tabelle"),
  INSIDE ("z.B.", "zum Beispiel"),
  INSIDE ("d.h.", "das heißt"),
  INSIDE ("u.a.", "unter anderem"),
  INSIDE ("u.", "und"),
  INSIDE ("u.U.", "unter Umständen"),
  INSIDE ("z.T.", "zum Teil"),
  INSIDE ("v.a.", "vor allem"),
  INSIDE ("i.d.R.", "in der Regel"),
  INSIDE ("z.Zt.", "zurzeit"),
  INSIDE ("m.E.", "meines Erachtens"),
  INSIDE ("bzw.", "beziehungsweise"),
  INSIDE ("ca.", "circa"),
  INSIDE ("ggf.", "gegebenenfalls"),
  INSIDE ("evtl.", "eventuell"),
  INSIDE ("inkl.", "inklusive"),
  INSIDE ("exkl.", "exklusive"),
  INSIDE ("zzgl.", "zuzüglich"),
  INSIDE ("bspw.", "beispielsweise"),
  INSIDE ("bzgl.", "bezüglich"),
  INSIDE ("vgl.", "vergleiche"),
  INSIDE ("gem.", "gemäß"),
  INSIDE ("max.", "maximal"),
  INSIDE ("mind.", "mindestens"),
  INSIDE ("geb.", "geboren"),
  INSIDE ("gest.", "gestorben"),
  INSIDE ("sog.", NULL),
  INSIDE ("vs.", "versus"),
  LAST ("usw.", "und so weiter"),
  LAST ("etc.", "et cetera"),
  LAST ("u.v.m.", "und vieles mehr"),
  LAST ("u.Ä.", "und Ähnliches"),
  LAST ("o.Ä.", "oder Ähnliches"),
  LAST ("s.o.", "siehe oben"),
  LAST ("s.u.", "siehe unten"),
  LAST ("v.Chr.", "vor Christus"),
  LAST ("n.Chr.", "nach Christus"),
  LAST ("Jh.", "Jahrhundert"),
  LAST ("Str.", "Straße"),
  LAST ("MwSt.", "Mehrwertsteuer"),
  LAST ("ff.", "und folgende"),
  LAST ("e.V.", "e V"),
  NUMBERED ("Jan.", "Januar"),
  LAST ("Feb.", "Februar"),
  LAST ("Mär.", "März"),
  LAST ("Apr.", "April"),
  NUMBERED ("Jun.", "Juni"),
  NUMBERED ("Jul.", "Juli"),
  LAST ("Aug.", "August"),
  LAST ("Sep.", "September"),
  LAST ("Sept.", "September"),
  LAST ("Okt.", "Oktober"),
  LAST ("Nov.", "November"),
  LAST ("Dez.", "Dezember"),
  EITHER ("Mio.", NULL),
  EITHER ("Mrd.", NULL),
  EITHER ("Std.", NULL),
  EITHER ("Min.", NULL),
  EITHER ("Sek.", NULL),
  EITHER ("Hbf.", "Hauptbahnhof"),
  { 0 },
};

static const ClttsUnit units[] = {
  { " € EUR Euro ", "Euro", .hundredth = "¢" },
  { " ¢ ct ", "Cent" },
  { " $ US$ USD ", "Dollar", .hundredth = "¢" },
  { " £ GBP ", "Pfund" },
  { " CHF ", "Franken", .hundredth = "Rp" },
  { " ¥ ", "Yen" },
  { " % ", "Prozent" },
  { " °C ", "Grad Celsius" },
  { " °F ", "Grad Fahrenheit" },
  { " ° ", "Grad" },
  { " km ", "Kilometer" },
  { " m ", "Meter" },
  { " cm ", "Zentimeter" },
  { " mm ", "Millimeter" },
  { " m² m2 ", "Quadratmeter" },
  { " km² km2 ", "Quadratkilometer" },
  { " m³ m3 ", "Kubikmeter" },
  { " km/h ", "Kilometer pro Stunde" },
  { " m/s ", "Meter pro Sekunde" },
  { " kg ", "Kilogramm" },
  { " g ", "Gramm" },
  { " mg ", "Milligramm" },
  { " l L ", "Liter" },
  { " ml mL ", "Milliliter" },
  { " h Std ", "Stunde|Stunden", CLTTS_FEMININE },
  { " min Min ", "Minute|Minuten", CLTTS_FEMININE },
  { " s Sek ", "Sekunde|Sekunden", CLTTS_FEMININE },
  { " W ", "Watt" },
  { " kW ", "Kilowatt" },
  { " kWh kwh ", "Kilowattstunde|Kilowattstunden", CLTTS_FEMININE },
  { " V ", "Volt" },
  { " hPa ", "Hektopascal" },
  { " MB ", "Megabyte" },
  { " GB ", "Gigabyte" },
  { " Rp ", "Rappen" },
  { " t ", "Tonne|Tonnen", CLTTS_FEMININE },
  { " Mio ", "Million|Millionen", CLTTS_FEMININE },
  { " Mrd ", "Milliarde|Milliarden", CLTTS_FEMININE },
  { NULL },
};

static const ClttsPair character_names[] = { { ".", "Punkt" }, { ",", "Komma" },
  { ";", "Semikolon" }, { ":", "Doppelpunkt" }, { "!", "Ausrufezeichen" }, { "?", "Fragezeichen" },
  { "-", "Bindestrich" }, { "_", "Unterstrich" }, { "'", "Apostroph" },
  { "\"", "Anführungszeichen" }, { "(", "Klammer auf" }, { ")", "Klammer zu" },
  { "[", "eckige Klammer auf" }, { "]", "eckige Klammer zu" }, { "{", "geschweifte Klammer auf" },
  { "}", "geschweifte Klammer zu" }, { "/", "Schrägstrich" }, { "\\", "Backslash" }, { "@", "ät" },
  { "#", "Raute" }, { "$", "Dollar" }, { "%", "Prozent" }, { "&", "und" }, { "*", "Stern" },
  { "+", "plus" }, { "=", "gleich" }, { "<", "kleiner als" }, { ">", "größer als" },
  { "|", "senkrechter Strich" }, { "~", "Tilde" }, { "^", "Zirkumflex" }, { "`", "Gravis" },
  { "€", "Euro" }, { "§", "Paragraf" }, { "×", "mal" }, { "÷", "geteilt durch" }, { "−", "minus" },
  { " ", "Leerzeichen" }, { NULL } };

/* The word that decides an ordinal's ending may stand before an earlier one: "vom 3. bis 5." */
#define EARLIER "(?:[0-9]+\\.(?: bis | und | oder |[-–/]))?"

static const gchar *
choose_ordinal (const ClttsMatch *match)
{
  if (cltts_match_follows (match, OBLIQUE EARLIER))
    return "ordinal-n";
  if (cltts_match_follows (match, WEAK EARLIER) ||
      cltts_match_precedes (match, " \\p{Lu}\\pL+(?:e|ung|liga)\\b"))
    return "ordinal";
  if (cltts_match_follows (match, "(?i)\\bbis "))
    return "ordinal-n";
  return cltts_match_precedes (match, " (?:Mal|Jahr|Kapitel|Buch|Kind|Quartal|Spiel|OG|\\pL+chen)")
      ? "ordinal-s"
      : "ordinal-r";
}

static gboolean
say_ordinal (const ClttsMatch *match, GString *out)
{
  cltts_european_say (match, out, choose_ordinal (match), cltts_european_value (match, 1));
  cltts_say (out, *match->group[2] ? "bis" : "");
  return TRUE;
}

/* Here the stop also ends the sentence, and may do only that. */
static gboolean
say_final_ordinal (const ClttsMatch *match, GString *out)
{
  return cltts_match_follows (match, "(?i)\\b(?:am|vom|zum|den|der) ") && say_ordinal (match, out);
}

static gboolean
say_roman_ordinal (const ClttsMatch *match, GString *out)
{
  return (cltts_match_precedes (match, " " RANKED) ||
             cltts_match_follows (match, "(?:" OBLIQUE "|" WEAK ")")) &&
      say_ordinal (match, out);
}

/* The words before a ruler's name, which tell its case. */
#define TITLES "(?:(?:König|Kaiser|Papst|Zar|Herzog)(?:in)? )?(?:\\p{Lu}\\p{Ll}+ ){1,2}"

static gboolean
say_ruler (const ClttsMatch *match, GString *out)
{
  gboolean is_queen = cltts_match_follows (match, "(?:a|beth) ");
  gboolean is_dative =
      cltts_match_follows (match, "(?i:\\b(?:von|mit|unter|nach|bei|zu|seit)) " TITLES);
  gboolean is_accusative =
      !is_queen && cltts_match_follows (match, "(?i:\\b(?:für|durch|gegen|ohne|um)) " TITLES);

  /* A single letter is an initial in "Hans V. Meier". */
  if (cltts_match_follows (match, LABELS) ||
      (!match->group[1][1] && cltts_match_precedes (match, " \\p{Lu}")))
    return FALSE;
  if (is_queen)
    cltts_say (out, is_dative ? "der" : "die");
  else
    cltts_say (out, is_dative ? "dem" : (is_accusative ? "den" : "der"));
  cltts_european_say (match, out, is_dative || is_accusative ? "ordinal-n" : "ordinal",
      cltts_european_value (match, 1));
  cltts_say_final_stop (out, match);
  return TRUE;
}

static gboolean
say_decade (const ClttsMatch *match, GString *out)
{
  cltts_european_say (match, out, "numbering-year", cltts_european_value (match, 1));
  g_string_append (out, match->group[2]);
  return TRUE;
}

/* The groups are a day, and the last of a range, which may be missing. */
static gboolean
say_weekday (const ClttsMatch *match, GString *out)
{
  static const ClttsPair days[] = { { "Mo", "Montag" }, { "Di", "Dienstag" }, { "Mi", "Mittwoch" },
    { "Do", "Donnerstag" }, { "Fr", "Freitag" }, { "Sa", "Samstag" }, { "So", "Sonntag" },
    { NULL } };

  cltts_say (out, cltts_look_up (days, match->group[1]));
  if (*match->group[2]) {
    cltts_say (out, "bis");
    cltts_say (out, cltts_look_up (days, match->group[2]));
  }
  cltts_say_final_stop (out, match);
  return TRUE;
}

static gboolean
say_postal_code (const ClttsMatch *match, GString *out)
{
  return cltts_spellout_say_digits (out, "de", match->group[0]);
}

static gboolean
say_times (const ClttsMatch *match, GString *out)
{
  cltts_european_say (match, out, "cardinal-masculine", cltts_european_value (match, 1));
  g_string_append (out, "mal");
  return TRUE;
}

/* Of all numbers, only 1 shows its case. */
static gboolean
say_dative_one (const ClttsMatch *match, GString *out)
{
  cltts_say (out, cltts_match_precedes (match, " " FEMININE_NOUN) ? "einer" : "einem");
  return TRUE;
}

static const ClttsRule rules[] = {
  { "\\b" WEEKDAY "\\.?(?: ?[-–] ?| bis )" WEEKDAY "\\b\\.?", NULL, say_weekday },
  { "(?:\\pL\\.? [0-9]{1,3}[a-z]?,|PLZ:?|Postleitzahl:?) \\K[0-9]{5}(?= \\p{Lu}|[.,]?$)", NULL,
      say_postal_code },
  { START "([0-9]{1,3})x(?= \\p{Ll})", NULL, say_times },
  { START "[0-9]{1,2}\\K:(?=[0-9]" END ")", " zu " },
  { "\\b" WEEKDAY "\\.(?=,? (?:den |der )?[0-9]{1,2}[.:])", NULL, say_weekday },
  { "(?i:\\b(?:in|mit|nach|seit|vor|von|zu|bei|aus)) \\K1(?= (?!Uhr)\\p{Lu}\\p{Ll}{3}| Tag\\b)",
      NULL, say_dative_one },
  { "(?i:\\b(?:für|ohne|um)) \\K1(?= (?:Tag|Monat|Euro|Moment)\\b)", "einen" },
  { START HOUR "\\." MINUTE " Uhr\\b", NULL, cltts_european_say_time },
  { START "([0-9]{1,3})\\.(?:([-–])(?=[0-9]+\\.)|(?=,| [\\pL0-9]))", NULL, say_ordinal },
  { START "([0-9]{1,2})(?=\\.[\"“«]?$)", NULL, say_final_ordinal },
  { START ROMAN "\\.(?= \\pL)", NULL, say_roman_ordinal },
  { "\\b\\p{Lu}\\p{Ll}+ \\K(?!X\\.|I\\.$)" ROMAN "\\.", NULL, say_ruler },
  { "(?:^(?=[IVX]+\\.?$)|\\b\\p{Lu}\\p{Ll}+ \\K)(?=[IVX]{2})" ROMAN "(?![\\pL\\pN-])", NULL,
      cltts_european_write_in_digits },
  { START "([0-9]{1,3}0)(ern?)\\b", NULL, say_decade },
  { "(\\p{Lu}\\pL+)str\\.(?=.)", "\\1straße" },
  { NULL },
};

const ClttsEuropean cltts_german = {
  .parent = {
    .code = "de",
    .common_words =
        " der die das und ist nicht ein eine einen einem einer ich sie er es wir ihr du hat "
        "habe haben sind war wird werden wurde mit von zu auf für im am um dem den des sich "
        "auch aber oder wie bei nach aus noch nur schon sehr wenn dass kann bin in an so was "
        "bis heute morgen uhr jahre kostet kapitel seite gibt hier jetzt mein meine bitte "
        "beträgt zum zur vom über ",
    .abbreviations = abbreviations,
    .openers =
        " Der Die Das Den Dem Ein Eine Er Sie Es Wir Ich Du Ihr Man Dann Danach Aber Und Doch "
        "Da Dort Hier Dies Diese Dieser Im In Am Auch So Wenn Was Wer Wie Heute Jetzt Nun "
        "Bitte ",
    .trusts_icu = TRUE,
    .stop_rules = stop_rules,
    .normalize = cltts_european_normalize,
    .say_as = cltts_european_say_as,
    .character_names = character_names,
  },
  .rules = &(ClttsRules){ .rules = rules, .makes_words = TRUE, .needs = "[0-9IVX]|str|[-–]| bis " },
  .units = units,
  .cardinals = { "cardinal-masculine", "cardinal-feminine", "cardinal-masculine" },
  .ordinal = "ordinal",
  .comma = "Komma",
  .point = "Punkt",
  .reads_decimals_singly = TRUE,
  .reads_years_in_hundreds = TRUE,
  .range = "bis",
  .noun = "\\p{Lu}|\\p{Ll}+e[rs]? \\p{Lu}",
  .feminine = "\\S+ " FEMININE_NOUN,
  .labels = LABELS,
  .months = { "Januar", "Februar", "März", "April", "Mai", "Juni", "Juli", "August", "September",
    "Oktober", "November", "Dezember" },
  .date_format = "D. M Y",
  .full_hour = { "", "Uhr" },
  .hour_before_minutes = { "", "Uhr" },
};
