#include "src/text/markup/html-tags.h"

#include "src/text/core/rewrite.h"

static const gchar *const names[] = {
  [CLTTS_TAG_INLINE] = " a abbr answer b big cite code del em font i img ins kbd mark q s samp "
                       "small span strike strong sub sup time tt u var wbr ",
  [CLTTS_TAG_BLOCK] = " article aside blockquote body caption center details div dl figcaption "
                      "figure footer h1 h2 h3 h4 h5 h6 head header hr html main nav ol p pre "
                      "section summary table tbody tfoot thead title ul ",
  [CLTTS_TAG_RARE_BLOCK] = " address dialog fieldset form hgroup legend menu ",
  [CLTTS_TAG_ITEM] = " dd dt li tr ",
  [CLTTS_TAG_CELL] = " td th ",
  [CLTTS_TAG_LINE_BREAK] = " br ",
  [CLTTS_TAG_SCRIPT] = " script style ",
  [CLTTS_TAG_REASONING] = " think thinking thought reasoning ",
};

ClttsTagRole
cltts_html_tag_get_role (const gchar *name)
{
  for (guint role = CLTTS_TAG_INLINE; role < G_N_ELEMENTS (names); role++) {
    if (cltts_is_listed (name, names[role]))
      return role;
  }
  return CLTTS_TAG_UNKNOWN;
}

gboolean
cltts_html_tag_is_unspoken (const gchar *name)
{
  /* The last three belong to SVG, and "case" to EPUB's <switch>, where it repeats the default. */
  return cltts_is_listed (name,
      " audio button datalist iframe nav noscript script select style template textarea title "
      "video case defs desc metadata ");
}
