#include "json/dw-json-mend.h"

#include <string.h>

#define ESCAPE_LENGTH 6

static int
escaped_unit (const char *text)
{
  int unit = 0;

  if (text[0] != '\\' || text[1] != 'u')
    return -1;

  for (int i = 2; i < ESCAPE_LENGTH; i++)
    {
      if (!g_ascii_isxdigit (text[i]))
        return -1;
      unit = unit * 16 + g_ascii_xdigit_value (text[i]);
    }
  return unit;
}

static gboolean
is_high (int unit)
{
  return unit >= 0xd800 && unit <= 0xdbff;
}

static gboolean
is_low (int unit)
{
  return unit >= 0xdc00 && unit <= 0xdfff;
}

char *
dw_json_mend (const char *text, gsize length)
{
  static const char replacement[] = { 'f', 'f', 'f', 'd' };
  char *mended = g_utf8_make_valid (text, (gssize) length);

  for (char *at = strchr (mended, '\\'); at != NULL && at[1] != '\0'; at = strchr (at + 2, '\\'))
    {
      int unit = escaped_unit (at);

      if (is_high (unit) && is_low (escaped_unit (at + ESCAPE_LENGTH)))
        at += ESCAPE_LENGTH;
      else if (is_high (unit) || is_low (unit))
        memcpy (at + 2, replacement, sizeof replacement);
    }
  return mended;
}
