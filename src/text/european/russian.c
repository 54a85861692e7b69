/* Russian. A number takes the case that its preposition or its noun shows. */
#include "opencl/base/regex.h"
#include "src/text/european/european-private.h"

#define MONTH \
  "(?:января|февраля|марта|апреля|мая|июня|июля|августа|сентября|октября|ноября|декабря)\\b"

static const ClttsStopRule stop_rules[] = {
  /* After a year it is "год", and before a name "город". */
  { "[0-9IVX] ?(?:гг?|вв?)\\.", "\\p{Lu}", TRUE },
  { "(?<!\\pL)(?:гг?|вв?)\\.", NULL, FALSE },
  { NULL },
};

static const ClttsAbbreviation abbreviations[] = {
  TITLE ("проф.", "профессор"),
  TITLE ("акад.", "академик"),
  TITLE ("им.", "имени"),
  TITLE ("г-н", "господин"),
  TITLE ("г-жа", "госпожа"),
  TITLE ("ул.", "улица"),
  TITLE ("пр.", "проспект"),
  TITLE ("пер.", "переулок"),
  TITLE ("пл.", "площадь"),
  TITLE ("св.", NULL),
  TITLE ("тов.", "товарищ"),
  TITLE ("пос.", NULL),
  TITLE ("оз.", NULL),
  NUMBERED ("д.", "дом"),
  NUMBERED ("кв.", "квартира"),
  NUMBERED ("стр.", "страница"),
  NUMBERED ("с.", "страница"),
  NUMBERED ("рис.", "рисунок"),
  NUMBERED ("табл.", "таблица"),
  NUMBERED ("гл.", "глава"),
  NUMBERED ("ст.", "статья"),
  NUMBERED ("п.", "пункт"),
  INSIDE ("тел.", "телефон"),
  NUMBERED ("ок.", "около"),
  NUMBERED ("№", "номер"),
  INSIDE ("т.е.", "то есть"),
  INSIDE ("т.к.", "так как"),
  INSIDE ("т.н.", NULL),
  INSIDE ("в т.ч.", "в том числе"),
  INSIDE ("напр.", "например"),
  INSIDE ("См.", "Смотри"),
  INSIDE ("ср.", NULL),
  LAST ("т.д.", "так далее"),
  LAST ("т.п.", "тому подобное"),
  LAST ("и др.", "и другие"),
  LAST ("и пр.", "и прочее"),
  LAST ("н.э.", "нашей эры"),
  LAST ("руб.", NULL),
  LAST ("коп.", NULL),
  LAST ("янв.", "января"),
  LAST ("февр.", "февраля"),
  LAST ("апр.", "апреля"),
  LAST ("авг.", "августа"),
  LAST ("сент.", "сентября"),
  LAST ("окт.", "октября"),
  LAST ("нояб.", "ноября"),
  LAST ("дек.", "декабря"),
  EITHER ("долл.", NULL),
  EITHER ("тыс.", NULL),
  EITHER ("млн.", NULL),
  EITHER ("млрд.", NULL),
  { 0 },
};

static const ClttsUnit units[] = {
  { " € EUR ", "евро", .hundredth = "¢" },
  { " ¢ ct ", "цент|цента|центов|цента" },
  { " $ US$ USD долл ", "доллар|доллара|долларов|доллара", .hundredth = "¢" },
  { " £ GBP ", "фунт|фунта|фунтов|фунта" },
  { " CHF ", "франк|франка|франков|франка" },
  { " ¥ ", "иена|иены|иен|иены", CLTTS_FEMININE },
  { " % ", "процент|процента|процентов|процента" },
  { " °C ", "градус Цельсия|градуса Цельсия|градусов Цельсия|градуса Цельсия" },
  { " °F ", "градус Фаренгейта|градуса Фаренгейта|градусов Фаренгейта|градуса Фаренгейта" },
  { " ° ", "градус|градуса|градусов|градуса" },
  { " km км ", "километр|километра|километров|километра" },
  { " m м ", "метр|метра|метров|метра" },
  { " cm см ", "сантиметр|сантиметра|сантиметров|сантиметра" },
  { " mm мм ", "миллиметр|миллиметра|миллиметров|миллиметра" },
  { " m² m2 м² м2 ", "квадратный метр|квадратных метра|квадратных метров|квадратного метра" },
  { " km² km2 км² км2 ",
      "квадратный километр|квадратных километра|квадратных километров|квадратного километра" },
  { " m³ m3 м³ м3 ", "кубический метр|кубических метра|кубических метров|кубического метра" },
  { " km/h км/ч ", "километр в час|километра в час|километров в час|километра в час" },
  { " m/s м/с ", "метр в секунду|метра в секунду|метров в секунду|метра в секунду" },
  { " kg кг ", "килограмм|килограмма|килограммов|килограмма" },
  { " g г ", "грамм|грамма|граммов|грамма" },
  { " mg мг ", "миллиграмм|миллиграмма|миллиграммов|миллиграмма" },
  { " l L л ", "литр|литра|литров|литра" },
  { " ml mL мл ", "миллилитр|миллилитра|миллилитров|миллилитра" },
  { " h ч ", "час|часа|часов|часа" },
  { " min мин ", "минута|минуты|минут|минуты", CLTTS_FEMININE },
  { " s сек ", "секунда|секунды|секунд|секунды", CLTTS_FEMININE },
  { " W Вт ", "ватт|ватта|ватт|ватта" },
  { " kW кВт ", "киловатт|киловатта|киловатт|киловатта" },
  { " kWh ", "киловатт-час|киловатт-часа|киловатт-часов|киловатт-часа" },
  { " V ", "вольт|вольта|вольт|вольта" },
  { " hPa гПа ", "гектопаскаль|гектопаскаля|гектопаскалей|гектопаскаля" },
  { " MB МБ Мб ", "мегабайт|мегабайта|мегабайт|мегабайта" },
  { " GB ГБ Гб ", "гигабайт|гигабайта|гигабайт|гигабайта" },
  { " ₽ руб р RUB ", "рубль|рубля|рублей|рубля", .hundredth = "коп" },
  { " коп ", "копейка|копейки|копеек|копейки", CLTTS_FEMININE },
  { " тыс ", "тысяча|тысячи|тысяч|тысячи", CLTTS_FEMININE },
  { " млн ", "миллион|миллиона|миллионов|миллиона" },
  { " млрд ", "миллиард|миллиарда|миллиардов|миллиарда" },
  { " шт ", "штука|штуки|штук|штуки", CLTTS_FEMININE },
  { NULL },
};

static const ClttsPair character_names[] = { { ".", "точка" }, { ",", "запятая" },
  { ";", "точка с запятой" }, { ":", "двоеточие" }, { "!", "восклицательный знак" },
  { "?", "вопросительный знак" }, { "-", "дефис" }, { "_", "подчёркивание" }, { "'", "апостроф" },
  { "\"", "кавычка" }, { "(", "левая скобка" }, { ")", "правая скобка" },
  { "[", "левая квадратная скобка" }, { "]", "правая квадратная скобка" },
  { "{", "левая фигурная скобка" }, { "}", "правая фигурная скобка" }, { "/", "косая черта" },
  { "\\", "обратная косая черта" }, { "@", "собака" }, { "#", "решётка" }, { "$", "доллар" },
  { "%", "процент" }, { "&", "и" }, { "*", "звёздочка" }, { "+", "плюс" }, { "=", "равно" },
  { "<", "меньше" }, { ">", "больше" }, { "|", "вертикальная черта" }, { "~", "тильда" },
  { "^", "крышка" }, { "`", "гравис" }, { "€", "евро" }, { "§", "параграф" },
  { "×", "умножить на" }, { "÷", "разделить на" }, { "−", "минус" }, { " ", "пробел" }, { NULL } };

static const ClttsPair ordinal_endings[] = { { "й", "ordinal-masculine" },
  { "ый", "ordinal-masculine" }, { "ий", "ordinal-masculine" }, { "я", "ordinal-feminine" },
  { "ая", "ordinal-feminine" }, { "е", "ordinal-neuter" }, { "ое", "ordinal-neuter" },
  { "го", "ordinal-masculine-genitive" }, { "ого", "ordinal-masculine-genitive" },
  { "му", "ordinal-masculine-dative" }, { "ому", "ordinal-masculine-dative" },
  { "ом", "ordinal-masculine-locative" }, { "ю", "ordinal-feminine-accusative" },
  { "ую", "ordinal-feminine-accusative" }, { "ой", "ordinal-feminine-genitive" },
  { "ей", "ordinal-feminine-genitive" }, { "ые", "ordinal-plural" },
  { "х", "ordinal-plural-genitive" }, { "ых", "ordinal-plural-genitive" },
  { "ым", "ordinal-masculine-ablative" }, { NULL } };

/* For each form of "год" and "век", the case of the ordinal before it. */
static const ClttsPair cases_of_nouns[] = { { "год", "ordinal-masculine" },
  { "века", "ordinal-masculine-genitive" }, { "век", "ordinal-masculine" },
  { "года", "ordinal-masculine-genitive" }, { "году", "ordinal-masculine-locative" },
  { "веке", "ordinal-masculine-locative" }, { "веку", "ordinal-masculine-dative" },
  { "годом", "ordinal-masculine-ablative" }, { "веком", "ordinal-masculine-ablative" }, { NULL } };

/* The groups are the number, and a form of "год" or "век" or their abbreviation. */
static gboolean
say_year_or_century (const ClttsMatch *match, GString *out)
{
  gboolean is_year = g_str_has_prefix (match->group[2], "г");
  gboolean is_dative = cltts_match_follows (match, "(?i)\\bко? ");
  const gchar *noun = match->group[2];

  if (!cltts_look_up (cases_of_nouns, noun)) {
    if (is_dative || cltts_match_follows (match, "(?i)\\b(?:во?|о) "))
      noun = is_year ? "году" : (is_dative ? "веку" : "веке");
    else if (cltts_match_follows (match, "(?i)(?:^|\\b(?:за|на|по) )"))
      noun = is_year ? "год" : "век";
    else
      noun = is_year ? "года" : "века";
  }
  cltts_european_say (match, out,
      is_dative ? "ordinal-masculine-dative" : cltts_look_up (cases_of_nouns, noun),
      cltts_european_value (match, 1));
  cltts_say (out, noun);
  cltts_say_final_stop (out, match);
  return TRUE;
}

static gboolean
say_genitive (const ClttsMatch *match, GString *out)
{
  return cltts_european_say (
      match, out, "ordinal-masculine-genitive", cltts_european_value (match, 1));
}

static gboolean
say_day (const ClttsMatch *match, GString *out)
{
  guint day = cltts_european_value (match, 1);

  if (cltts_match_follows (match, "(?i)\\b(?:сегодня|завтра|на|по|за)(?: —)? "))
    return cltts_european_say (match, out, "ordinal-neuter", day);
  if (cltts_match_follows (match, "(?i)\\bко? "))
    return cltts_european_say (match, out, "ordinal-neuter-dative", day);
  return say_genitive (match, out);
}

/* The name's ending tells the gender and the case. */
static gboolean
say_regnal_number (const ClttsMatch *match, GString *out)
{
  const gchar *rules = "ordinal-masculine";

  if (cltts_match_follows (match, "(?:Екатерина|Елизавета|Мария|Глава|Часть) "))
    rules = "ordinal-feminine";
  else if (cltts_match_follows (match, "[ыи] "))
    rules = "ordinal-feminine-genitive";
  else if (cltts_match_follows (match, "[ая] "))
    rules = "ordinal-masculine-genitive";
  else if (cltts_match_follows (match, "[ое]м ") && !cltts_match_follows (match, "Том "))
    rules = "ordinal-masculine-ablative";
  else if (cltts_match_follows (match, "е "))
    rules = "ordinal-masculine-locative";
  return cltts_european_say (match, out, rules, cltts_european_value (match, 1));
}

/* These endings stand for two forms each. */
static gboolean
say_unclear_ordinal (const ClttsMatch *match, GString *out)
{
  const gchar *ending = match->group[2], *rules = NULL;

  if (g_str_equal (ending, "м"))
    rules = cltts_match_follows (match, "(?i)\\b(?:во?|на|о|при) ") ? "ordinal-masculine-locative"
                                                                    : "ordinal-masculine-ablative";
  else if (g_str_equal (ending, "е") &&
      (cltts_match_precedes (match, " (?:годы|гг)") ||
          cltts_regex_matches ("^(?:1[0-9]|20)?[4-9]0$|^[12][0-9]{2}0$", match->group[1])))
    rules = "ordinal-plural";
  else if (g_str_equal (ending, "й") && cltts_match_precedes (match, " \\pL+(?:[иые]|ой)\\b"))
    rules = "ordinal-feminine-genitive";
  return rules && cltts_european_say (match, out, rules, cltts_european_value (match, 1));
}

static const gchar *
find_case (const ClttsMatch *match)
{
  if (cltts_match_follows (match,
          "(?i)\\b(?:около|от|до|из|без|для|более|менее|больше|меньше|свыше|после|у|в течение) ") ||
      (cltts_match_follows (match, "(?i)\\bсо? ") &&
          cltts_match_precedes (match, "(?: \\pL+)? до ")))
    return "-genitive";
  if (cltts_match_follows (match, "(?i)\\bко? "))
    return "-dative";
  if (cltts_match_precedes (match, " \\pL+[аяь]ми\\b"))
    return "-ablative";
  if (cltts_match_precedes (match, " \\pL{2,}[ая]х\\b"))
    return "-locative";
  return match->end[-1] == '1' && cltts_match_precedes (match, " \\pL+[ую]\\b") ? "-accusative"
                                                                                : "";
}

/* Keyboards have no Cyrillic vowels with a stress mark, so Latin ones that look alike stand in. */
static gboolean
write_stressed_vowel (const ClttsMatch *match, GString *out)
{
  static const ClttsPair vowels[] = { { "á", "а" }, { "é", "е" }, { "ó", "о" }, { "ý", "у" },
    { "Á", "А" }, { "É", "Е" }, { "Ó", "О" }, { NULL } };

  g_string_printf (out, "%s%s\u0301%s", match->group[1], cltts_look_up (vowels, match->group[2]),
      match->group[3]);
  return *match->group[1] || *match->group[3];
}

static const ClttsRule rules[] = {
  { "(?<!\\pL)(\\p{Cyrillic}*)([áéóýÁÉÓ])(\\p{Cyrillic}*)", NULL, write_stressed_vowel },
  { "°С\\b", "°C" },
  { START "([12][0-9]{3}) ?(год(?:а|у|ом)?\\b|г\\.|г\\b)", NULL, say_year_or_century },
  { "\\b(?|" ROMAN " (век(?:[аеу]|ом)?\\b|в\\.)|([0-9]{1,2}) (век[еу]\\b))", NULL,
      say_year_or_century },
  { "\\b[А-Я][а-яё]+ \\K" ROMAN "\\b(?! ?[A-Za-z])", NULL, say_regnal_number },
  { MONTH " \\K([12][0-9]{3})" END, NULL, say_genitive },
  { START "([0-3]?[0-9])(?= (?:" MONTH "|(?:янв|февр|апр|авг|сент|окт|нояб|дек)\\.))", NULL,
      say_day },
  { START "([0-9]{1,9})-([мей])\\b", NULL, say_unclear_ordinal },
  { "\\b([Вв] )г\\.(?= ?\\p{Lu})", "\\1городе" },
  { "(?<![\\pL\\pN])(?<![0-9] )г\\.(?= ?\\p{Lu})", "город" },
  { "\\b([Нн]а )ул\\.", "\\1улице" },
  { NULL },
};

const ClttsEuropean cltts_russian = {
  .parent = {
    .code = "ru",
    .common_words =
        " и в не на я что он она они мы вы с как это по но из у за от так же все было был была "
        "есть для до к или его её меня мне только уже очень когда если сегодня лет года стоит "
        "рублей который будет нет да глава а ",
    .abbreviations = abbreviations,
    .openers =
        " Он Она Оно Они Мы Я Вы Это Этот Эта Но И А Потом Затем В На Не Если Когда Так Там "
        "Сегодня ",
    .trusts_icu = TRUE,
    .stop_rules = stop_rules,
    .normalize = cltts_european_normalize,
    .say_as = cltts_european_say_as,
    .character_names = character_names,
  },
  .rules = &(ClttsRules){ .rules = rules, .makes_words = TRUE, .needs = "[0-9IVXáéóýÁÉÓ]|[гл]\\." },
  .units = units,
  .cardinals = { "cardinal-masculine", "cardinal-feminine", "cardinal-neuter" },
  .ordinal = "ordinal-masculine",
  .ordinal_endings = ordinal_endings,
  .range = "–",
  .noun = "\\p{Ll}",
  .feminine =
      "\\S*1 (?!(?:дня|года|часа|раза|месяца)\\b)(?:\\pL+[аяуюыи]|ночь|дверь|часть|вещь)\\b|"
      "\\S*2 \\pL+[ыи]\\b",
  .neuter = "\\S*1 \\pL+[ое]\\b",
  .labels = "(?i)\\b(?:номер|страниц\\pL|глав\\pL|стать\\pL|пункт|дом|квартира|этаж|шаг|рисунок) ",
  .find_case = find_case,
  .before_cents = "",
  .months = { "января", "февраля", "марта", "апреля", "мая", "июня", "июля", "августа",
    "сентября", "октября", "ноября", "декабря" },
  .date_format = "D M Y",
  .full_hour = { "", "час|часа|часов|часа" },
  .hour_before_minutes = { "", "" },
  .says_zero_before_minutes = TRUE,
};
