/* Spanish. */
#include "src/text/european/european-private.h"

static const ClttsAbbreviation abbreviations[] = {
  TITLE ("Sr.", "señor"),
  TITLE ("Sra.", "señora"),
  TITLE ("Srta.", "señorita"),
  TITLE ("Sres.", "señores"),
  TITLE ("Dr.", "doctor"),
  TITLE ("Dra.", "doctora"),
  TITLE ("Dña.", "doña"),
  TITLE ("Prof.", "profesor"),
  TITLE ("Lic.", "licenciado"),
  TITLE ("Ing.", "ingeniero"),
  TITLE ("Sta.", "santa"),
  TITLE ("Sto.", "santo"),
  TITLE ("Gral.", "general"),
  NUMBERED ("n.º", "número"),
  NUMBERED ("nº", "número"),
  NUMBERED ("n°", "número"),
  NUMBERED ("núm.", "número"),
  NUMBERED ("pág.", "página"),
  NUMBERED ("págs.", "páginas"),
  NUMBERED ("p.", "página"),
  NUMBERED ("art.", "artículo"),
  NUMBERED ("cap.", "capítulo"),
  NUMBERED ("s.", "siglo"),
  NUMBERED ("mar.", NULL),
  NUMBERED ("may.", NULL),
  NUMBERED ("jun.", NULL),
  NUMBERED ("jul.", NULL),
  NUMBERED ("sep.", NULL),
  NUMBERED ("vol.", "volumen"),
  INSIDE ("tel.", "teléfono"),
  INSIDE ("p.ej.", "por ejemplo"),
  INSIDE ("aprox.", "aproximadamente"),
  INSIDE ("av.", "avenida"),
  INSIDE ("avda.", "avenida"),
  INSIDE ("dpto.", "departamento"),
  INSIDE ("vs.", "versus"),
  LAST ("etc.", "etcétera"),
  LAST ("a.C.", "antes de Cristo"),
  LAST ("d.C.", "después de Cristo"),
  LAST ("a.m.?", "a eme"),
  LAST ("p.m.?", "pe eme"),
  LAST ("Cía.", "compañía"),
  LAST ("ene.", "enero"),
  LAST ("feb.", "febrero"),
  LAST ("abr.", "abril"),
  LAST ("ago.", "agosto"),
  LAST ("sept.", "septiembre"),
  LAST ("oct.", "octubre"),
  LAST ("nov.", "noviembre"),
  LAST ("dic.", "diciembre"),
  EITHER ("ud.", "usted"),
  EITHER ("uds.", "ustedes"),
  EITHER ("Vd.", "usted"),
  EITHER ("EE.UU.", "Estados Unidos"),
  EITHER ("S.A.", "sociedad anónima"),
  { 0 },
};

static const ClttsUnit units[] = {
  { " € EUR euros ", "euro|euros", .hundredth = "¢" },
  { " ¢ ct ", "céntimo|céntimos" },
  { " $ US$ USD ", "dólar|dólares", .hundredth = "ctv" },
  { " £ GBP ", "libra|libras", CLTTS_FEMININE },
  { " CHF ", "franco|francos" },
  { " ¥ ", "yen|yenes" },
  { " % ", "por ciento" },
  { " °C ", "grado Celsius|grados Celsius" },
  { " °F ", "grado Fahrenheit|grados Fahrenheit" },
  { " ° ", "grado|grados" },
  { " km ", "kilómetro|kilómetros" },
  { " m ", "metro|metros" },
  { " cm ", "centímetro|centímetros" },
  { " mm ", "milímetro|milímetros" },
  { " m² m2 ", "metro cuadrado|metros cuadrados" },
  { " km² km2 ", "kilómetro cuadrado|kilómetros cuadrados" },
  { " m³ m3 ", "metro cúbico|metros cúbicos" },
  { " km/h ", "kilómetro por hora|kilómetros por hora" },
  { " m/s ", "metro por segundo|metros por segundo" },
  { " kg ", "kilogramo|kilogramos" },
  { " g ", "gramo|gramos" },
  { " mg ", "miligramo|miligramos" },
  { " l L ", "litro|litros" },
  { " ml mL ", "mililitro|mililitros" },
  { " h ", "hora|horas", CLTTS_FEMININE },
  { " min ", "minuto|minutos" },
  { " s ", "segundo|segundos" },
  { " W ", "vatio|vatios" },
  { " kW ", "kilovatio|kilovatios" },
  { " kWh ", "kilovatio hora|kilovatios hora" },
  { " V ", "voltio|voltios" },
  { " hPa ", "hectopascal|hectopascales" },
  { " MB ", "megabyte|megabytes" },
  { " GB ", "gigabyte|gigabytes" },
  { " MXN ", "peso|pesos", .hundredth = "ctv" },
  { " ctv ", "centavo|centavos" },
  { NULL },
};

static const ClttsPair character_names[] = { { ".", "punto" }, { ",", "coma" },
  { ";", "punto y coma" }, { ":", "dos puntos" }, { "!", "exclamación" }, { "?", "interrogación" },
  { "-", "guion" }, { "_", "guion bajo" }, { "'", "apóstrofo" }, { "\"", "comillas" },
  { "(", "abrir paréntesis" }, { ")", "cerrar paréntesis" }, { "[", "abrir corchete" },
  { "]", "cerrar corchete" }, { "{", "abrir llave" }, { "}", "cerrar llave" }, { "/", "barra" },
  { "\\", "barra invertida" }, { "@", "arroba" }, { "#", "almohadilla" }, { "$", "dólar" },
  { "%", "por ciento" }, { "&", "y" }, { "*", "asterisco" }, { "+", "más" }, { "=", "igual a" },
  { "<", "menor que" }, { ">", "mayor que" }, { "|", "barra vertical" }, { "~", "virgulilla" },
  { "^", "acento circunflejo" }, { "`", "acento grave" }, { "€", "euro" }, { "§", "sección" },
  { "×", "por" }, { "÷", "entre" }, { "−", "menos" }, { " ", "espacio" }, { NULL } };

static const ClttsPair ordinal_endings[] = { { "º", "ordinal-masculine" },
  { "°", "ordinal-masculine" }, { "ro", "ordinal-masculine" }, { "do", "ordinal-masculine" },
  { "to", "ordinal-masculine" }, { "mo", "ordinal-masculine" }, { "vo", "ordinal-masculine" },
  { "no", "ordinal-masculine" }, { "ª", "ordinal-feminine" }, { "ra", "ordinal-feminine" },
  { "da", "ordinal-feminine" }, { "ta", "ordinal-feminine" }, { "ma", "ordinal-feminine" },
  { "va", "ordinal-feminine" }, { "na", "ordinal-feminine" }, { "era", "ordinal-feminine" },
  { "er", "ordinal-masculine-adjective" }, { NULL } };

/* Alone, 1 and 21 % are "uno" and "veintiuno", although "por ciento" follows. */
static gboolean
say_percent (const ClttsMatch *match, GString *out)
{
  cltts_european_say (match, out, "numbering", cltts_european_value (match, 1));
  cltts_say (out, "por ciento");
  return TRUE;
}

static const ClttsRule rules[] = {
  { START "([0-9]?1) ?%", NULL, say_percent },
  { "(?i)\\blas? \\K" HOUR "\\." MINUTE "(?: ?h(?:oras)?\\b|(?= de la|[.,]?$|,))", NULL,
      cltts_european_say_time },
  { START HOUR "\\." MINUTE "(?= [ap]\\. ?m\\b)", NULL, cltts_european_say_time },
  { "ᵉʳ", "er" },
  { START "0?1(?= (?:enero|febrero|marzo|abril|mayo|ju[nl]io|agosto|\\pL+(?:iembre|ubre))\\b)",
      "uno" },
  { "(?i)\\bla \\K1" END "(?![:ºª°]|\\.[ºª])", "una" },
  { NULL },
};

const ClttsEuropean cltts_spanish = {
  .parent = {
    .code = "es",
    .common_words =
        " el la los las un una unos de del y que en es son está están estoy no por para con se "
        "su sus lo al como más pero muy yo tú él ella nosotros tengo tiene hay fue ser este "
        "esta eso qué sí ya también cuando años hoy cuesta gracias hola mi me le a o hasta "
        "entre sobre sin capítulo ",
    .abbreviations = abbreviations,
    .openers =
        " ¿ ¡ El La Los Las Un Una Yo Él Ella Ellos Es Este Esta Esto Eso Pero Y Luego Después "
        "En Por Para No Se Si Cuando Hoy ",
    .trusts_icu = TRUE,
    .normalize = cltts_european_normalize,
    .say_as = cltts_european_say_as,
    .character_names = character_names,
  },
  .rules = &(ClttsRules){ .rules = rules, .makes_words = TRUE, .needs = "[0-9]" },
  .units = units,
  .cardinals = { "cardinal-masculine", "cardinal-feminine", "cardinal-masculine" },
  .ordinal = "ordinal-masculine",
  .ordinal_endings = ordinal_endings,
  .noun = "\\p{Ll}",
  .last_regnal_ordinal = 10,
  .comma = "coma",
  .point = "punto",
  .range = "a",
  .feminine =
      "\\S+ (?!(?:día|mapa|planeta|\\pL*(?:ema|ama|oma))s?\\b)(?:\\pL*(?:as?|ción|sión|ciones|"
      "siones|dad|dades)|vez|veces|mujer|mujeres|noches?|partes?|calles?|clases?|manos?|fotos?|"
      "luz|luces)\\b",
  .labels = "(?i)\\b(?:número|página|capítulo|artículo|línea|sala|nivel|paso|día|año|parte|el) ",
  .after_millions = "de",
  .before_cents = "con",
  .months = { "enero", "febrero", "marzo", "abril", "mayo", "junio", "julio", "agosto",
    "septiembre", "octubre", "noviembre", "diciembre" },
  .date_format = "D de M de Y",
  .full_hour = { "", "en punto", CLTTS_FEMININE },
  .hour_before_minutes = { "", "y", CLTTS_FEMININE },
};
