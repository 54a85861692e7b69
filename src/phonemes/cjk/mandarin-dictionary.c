#include "src/phonemes/cjk/mandarin-dictionary.h"

#include "src/error.h"

#ifdef CLTTS_HAVE_OPENCC

#include <opencc.h>
#include <string.h>
#include <unicode/ubrk.h>
#include <unicode/utrans.h>

#include "opencl/base/macros.h"
#include "src/phonemes/cjk/reader.h"
#include "src/text/core/text.h"

#define VARIABLE "CLTTS_MANDARIN_DICTIONARY"
#define REMEDY \
  "Install it (Debian: apt install rime-data-terra-pinyin), or set " VARIABLE \
  " to the file terra_pinyin.dict.yaml."
#define MAX_WORD 8
#define MAX_PINYIN 32

/* The characters that have several readings on the mainland. Where the dictionary gives any other
 * character a second reading, that is Taiwan's, as with qi2 for 期. */
#define POLYPHONES \
  "阿挨熬扒把柏膀磅蚌薄堡暴背奔绷辟臂扁便别泊伯卜参藏曾叉差刹禅颤长场朝车称乘盛澄匙冲重仇臭处畜揣" \
  "传创绰伺刺撮答打大逮待单担弹当挡叨倒得的地灯提钉都斗读度肚囤垛恶发坊分缝佛否夫服脯父干杆岗膏咯" \
  "给更供勾估骨谷观冠桄柜过哈咳汗行巷好号喝和荷核横哄糊华划哗还晃会混豁几济纪系夹假间监见将降浆强" \
  "嚼角脚剿教校觉结解芥藉禁尽劲颈经卷圈倔卡看壳坷空溃拉喇落烙乐勒了累擂肋俩量凉撩燎裂淋令溜笼搂露" \
  "陆率绿论捋抹埋脉蔓氓没蒙闷眯靡秘泌模摩磨哪那娜难囊泥拧宁弄疟排迫胖刨炮泡喷劈片漂撇屏铺朴仆曝栖" \
  "奇骑契茄呛抢悄翘切亲曲区雀嚷任撒塞散丧扫色煞厦杉扇上捎少舍折蛇什甚省识石食似熟属数刷说宿遂缩踏" \
  "苔趟调挑帖通同吐褪拓瓦为尾尉委吓纤鲜相削肖血兴熏旋压轧咽燕要钥耶叶掖遗殷饮应佣与予吁员晕载脏择" \
  "扎炸查粘占涨着症正挣只中种轴著爪转幢琢仔钻作坐儿头子呢吗吧啊呀啦么们个处奄乾沈贾盖罗"

typedef struct {
  GHashTable *words; /* a word to its readings, a line for each */
  opencc_t to_simplified, to_traditional;
  UTransliterator *to_pinyin;
  UBreakIterator *breaks;
} Dictionary;

static GMutex lock;
static Dictionary dictionary; /* under lock, also while it is used */

const gchar *
cltts_mandarin_dictionary_find (GError **error)
{
  static const gchar *const paths[] = { "/usr/share/rime-data/terra_pinyin.dict.yaml", NULL };
  const gchar *path = cltts_cjk_find_dictionary (VARIABLE, paths);

  if (!path)
    cltts_fail (
        error, CLTTS_ERROR_NOT_FOUND, "Mandarin needs the Terra Pinyin dictionary. " REMEDY);
  return path;
}

/* A line has a word, a tab, its syllables, and perhaps a tab and how often they apply. */
static gboolean
load_words (Dictionary *self, GError **error)
{
  const gchar *path = cltts_mandarin_dictionary_find (error);
  g_autoptr (GHashTable) words = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autofree gchar *file = NULL;
  gchar *rest = NULL;

  if (!path)
    return FALSE;
  if (g_file_get_contents (path, &file, NULL, NULL) && g_utf8_validate (file, -1, NULL)) {
    for (gchar *line = strtok_r (file, "\r\n", &rest); line;
         line = strtok_r (NULL, "\r\n", &rest)) {
      gchar *tab = strchr (line, '\t');

      if (!tab || *line == '#')
        continue;
      *tab = '\0';
      g_hash_table_insert (words, g_strdup (line),
          g_strjoin ("\n", tab + 1, g_hash_table_lookup (words, line), NULL));
    }
  }
  if (g_hash_table_size (words) == 0)
    return cltts_fail (error, CLTTS_ERROR_FORMAT,
        "Mandarin needs the Terra Pinyin dictionary, and %s is not that. " REMEDY, path);
  self->words = g_steal_pointer (&words);
  return TRUE;
}

static gboolean
open_converter (opencc_t *converter, const gchar *configuration)
{
  opencc_t opened = *converter ? *converter : opencc_open (configuration);

  *converter = (gintptr) opened == -1 ? NULL : opened;
  return *converter != NULL;
}

/* After a failure, the next call goes on from what has been loaded. */
static gboolean
load (Dictionary *self, GError **error)
{
  UErrorCode status = U_ZERO_ERROR;

  if (!self->words && !load_words (self, error))
    return FALSE;
  if (!open_converter (&self->to_simplified, "t2s.json") ||
      !open_converter (&self->to_traditional, "s2t.json"))
    return cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
        "Mandarin needs OpenCC's tables. Install them (Debian: apt install libopencc-data).");
  if (!self->to_pinyin)
    self->to_pinyin = utrans_openU (
        u"Han-Latin; Latin-NumericPinyin", -1, UTRANS_FORWARD, NULL, 0, NULL, &status);
  if (!self->breaks)
    self->breaks = ubrk_open (UBRK_WORD, "zh", NULL, 0, &status);
  if (U_FAILURE (status))
    return cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
        "Mandarin needs ICU's data for Chinese, which this system's ICU lacks (%s).",
        u_errorName (status));
  return TRUE;
}

/* Returns: (transfer full): a text with as many characters as @utf8 */
static gchar *
convert (opencc_t converter, const gchar *utf8)
{
  gchar *converted = opencc_convert_utf8 (converter, utf8, strlen (utf8));
  gboolean is_usable = converted && g_utf8_strlen (converted, -1) == g_utf8_strlen (utf8, -1);
  gchar *copy = g_strdup (is_usable ? converted : utf8);

  opencc_convert_utf8_free (converted);
  return copy;
}

static void
mark_words (const Dictionary *self, const gchar *utf8, ClttsHanzi *hanzi)
{
  UErrorCode status = U_ZERO_ERROR;
  UText *text = utext_openUTF8 (NULL, utf8, -1, &status);

  ubrk_setUText (self->breaks, text, &status);
  for (gint32 at = 0; U_SUCCESS (status) && at != UBRK_DONE; at = ubrk_next (self->breaks))
    hanzi[g_utf8_pointer_to_offset (utf8, utf8 + at)].starts_word = TRUE;
  utext_close (text);
}

static ClttsSyllable
read_by_icu (const Dictionary *self, gunichar c)
{
  UErrorCode status = U_ZERO_ERROR;
  UChar buffer[MAX_PINYIN] = { 0 };
  g_autofree gchar *pinyin = NULL;
  gint32 length = 0, limit;

  U16_APPEND_UNSAFE (buffer, length, c);
  limit = length;
  utrans_transUChars (self->to_pinyin, buffer, &length, MAX_PINYIN, 0, &limit, &status);
  pinyin = U_SUCCESS (status) ? g_utf16_to_utf8 (buffer, length, NULL, NULL, NULL) : NULL;
  return cltts_syllable_parse (pinyin ? pinyin : "");
}

static gboolean
is_same (ClttsSyllable a, ClttsSyllable b)
{
  return a.tone == b.tone && g_str_equal (a.letters, b.letters);
}

/* ICU's reading stands, unless the dictionary has a far commoner one for the traditional character.
 * So 发 is fa1 as 發, and fa4 as 髮. */
static ClttsSyllable
read_character (const Dictionary *self, gunichar c, const gchar *traditional)
{
  g_autofree gchar *key = g_utf8_substring (traditional, 0, 1);
  const gchar *entry = g_hash_table_lookup (self->words, key);
  g_auto (GStrv) readings = g_strsplit (entry ? entry : "", "\n", -1);
  ClttsSyllable usual = read_by_icu (self, c), best = usual;
  gdouble most = 0;

  if (*usual.letters && !cltts_char_in (c, POLYPHONES))
    return usual;
  for (GStrv reading = readings; *reading; reading++) {
    ClttsSyllable syllable = cltts_syllable_parse (*reading);
    const gchar *tab = strchr (*reading, '\t');
    gdouble share =
        (tab ? g_ascii_strtod (tab + 1, NULL) : 100) * (is_same (syllable, usual) ? 3 : 1);

    best = share > most ? syllable : best;
    most = MAX (most, share);
  }
  return best;
}

/* Of a word's readings, this takes the one that differs least from its characters' own. */
static void
apply_entry (const gchar *entry, ClttsHanzi *hanzi, guint length)
{
  g_auto (GStrv) readings = g_strsplit (entry, "\n", -1);
  g_auto (GStrv) best = NULL;
  guint fewest = G_MAXUINT;

  for (GStrv reading = readings; *reading; reading++) {
    g_auto (GStrv) syllables = g_strsplit (*reading, " ", -1);
    guint differences = 0;

    if (g_strv_length (syllables) != length)
      continue;
    for (guint i = 0; i < length; i++) {
      ClttsSyllable syllable = cltts_syllable_parse (syllables[i]);

      /* The dictionary's rarer senses often have a neutral tone: 不是 as "a fault". */
      if (!is_same (syllable, hanzi[i].syllable))
        differences += syllable.tone == CLTTS_NEUTRAL_TONE ? 3 : 2;
    }
    if (differences < fewest) {
      fewest = differences;
      g_strfreev (best);
      best = g_steal_pointer (&syllables);
    }
  }
  for (guint i = 0; best && i < length; i++) {
    ClttsSyllable syllable = cltts_syllable_parse (best[i]);

    if (syllable.tone == CLTTS_NEUTRAL_TONE || cltts_char_in (hanzi[i].c, POLYPHONES))
      hanzi[i].syllable = syllable;
    hanzi[i].is_settled = TRUE;
  }
}

/* Applies the longest entry that starts at @hanzi. An entry may be a part of one of ICU's words, or
 * several whole ones, but never a part of each of two: 为了|解决 has no 了解 in it.
 * Returns: the entry's length, or 1 if there is none */
static guint
apply_longest_entry (const Dictionary *self, const gchar *traditional, ClttsHanzi *hanzi)
{
  const gchar *found = NULL;
  gboolean spans_words = FALSE;
  guint longest = 1;

  for (guint length = 2; length <= MAX_WORD && hanzi[length - 1].c; length++) {
    g_autofree gchar *word = g_utf8_substring (traditional, 0, length);
    const gchar *entry = g_hash_table_lookup (self->words, word);

    spans_words |= hanzi[length - 1].starts_word;
    if (entry && (!spans_words || (hanzi->starts_word && hanzi[length].starts_word))) {
      found = entry;
      longest = length;
    }
  }
  if (found)
    apply_entry (found, hanzi, longest);
  return longest;
}

ClttsHanzi *
cltts_mandarin_dictionary_look_up (const gchar *utf8, GError **error)
{
  CLTTS_LOCKED (&lock);
  guint length = g_utf8_strlen (utf8, -1);
  g_autofree gchar *simplified = NULL;
  g_autofree gchar *traditional = NULL;
  ClttsHanzi *hanzi;

  if (!load (&dictionary, error))
    return NULL;
  /* Going by way of simplified characters also turns variants such as 為 into the dictionary's. */
  simplified = convert (dictionary.to_simplified, utf8);
  traditional = convert (dictionary.to_traditional, simplified);
  hanzi = g_new0 (ClttsHanzi, length + 1);
  mark_words (&dictionary, simplified, hanzi);
  for (guint i = 0; i < length; i++) {
    hanzi[i].c = g_utf8_get_char (g_utf8_offset_to_pointer (simplified, i));
    hanzi[i].syllable =
        read_character (&dictionary, hanzi[i].c, g_utf8_offset_to_pointer (traditional, i));
  }
  for (guint i = 0; i < length;)
    i += apply_longest_entry (&dictionary, g_utf8_offset_to_pointer (traditional, i), hanzi + i);
  hanzi[length].starts_word = TRUE;
  return hanzi;
}

#else

const gchar *
cltts_mandarin_dictionary_find (GError **error)
{
  cltts_fail (error, CLTTS_ERROR_SETTINGS,
      "Mandarin needs OpenCC, and gst-cltts was built without it. Install libopencc-dev and "
      "rime-data-terra-pinyin, and build with -Dmandarin=enabled.");
  return NULL;
}

ClttsHanzi *
cltts_mandarin_dictionary_look_up (const gchar *utf8, GError **error)
{
  cltts_mandarin_dictionary_find (error);
  return NULL;
}

#endif
