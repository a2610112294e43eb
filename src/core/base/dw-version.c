#include "base/dw-version.h"

#include <string.h>

#define DIGITS "0123456789"

/* Of a packed version. The last part has room for a build that is numbered by its Unix time. */
#define PART_BITS(part) ((part) < 2 ? 15 : 32)
#define PART_MASK(part) ((G_GUINT64_CONSTANT (1) << PART_BITS (part)) - 1)

typedef struct
{
  /* Digits without leading zeros. They stay text, so that no number is too large. */
  const char *parts[3];
  int lengths[3];
  const char *suffix;
} Version;

static gboolean
parse_at (Version *self, const char *text)
{
  for (int i = 0; i < 3; i++)
    {
      if ((i > 0 && *text++ != '.') || !g_ascii_isdigit (*text))
        return FALSE;

      while (text[0] == '0' && g_ascii_isdigit (text[1]))
        text++;
      self->parts[i] = text;
      self->lengths[i] = (int) strspn (text, DIGITS);
      text += self->lengths[i];
    }
  self->suffix = text;
  return TRUE;
}

static gboolean
parse (Version *self, const char *text)
{
  while (text != NULL && (text = strpbrk (text, DIGITS)) != NULL)
    {
      if (parse_at (self, text))
        return TRUE;
      text += strspn (text, DIGITS);
    }
  return FALSE;
}

char *
dw_version_find (const char *text)
{
  Version version;

  if (!parse (&version, text))
    return NULL;
  return g_strdup_printf ("%.*s.%.*s.%.*s", version.lengths[0], version.parts[0],
                          version.lengths[1], version.parts[1], version.lengths[2],
                          version.parts[2]);
}

char *
dw_version_find_prerelease (const char *text)
{
  static const char *const marks[] = { "alpha", "beta", "rc", "pre", "dev", "nightly" };
  Version version;
  const char *suffix;

  if (!parse (&version, text))
    return NULL;

  suffix = version.suffix + strspn (version.suffix, "-._~");
  for (gsize i = 0; i < G_N_ELEMENTS (marks); i++)
    if (g_ascii_strncasecmp (suffix, marks[i], strlen (marks[i])) == 0)
      {
        gsize length = strspn (suffix, G_CSET_a_2_z G_CSET_A_2_Z DIGITS ".-");

        while (!g_ascii_isalnum (suffix[length - 1]))
          length--;
        return g_strndup (suffix, length);
      }
  return NULL;
}

gboolean
dw_version_is_newer (const char *text, const char *than)
{
  Version a;
  Version b;

  if (!parse (&a, text) || !parse (&b, than))
    return FALSE;

  for (int i = 0; i < 3; i++)
    {
      int order = a.lengths[i] - b.lengths[i];

      if (order == 0)
        order = memcmp (a.parts[i], b.parts[i], a.lengths[i]);
      if (order != 0)
        return order > 0;
    }
  return FALSE;
}

guint64
dw_version_pack (const char *text)
{
  Version version;
  guint64 packed = 0;

  if (!parse (&version, text))
    return 0;

  for (int i = 0; i < 3; i++)
    {
      guint64 number = 0;

      for (int j = 0; j < version.lengths[i]; j++)
        number = MIN (number * 10 + (guint64) (version.parts[i][j] - '0'), PART_MASK (i));
      packed = packed << PART_BITS (i) | number;
    }
  return packed;
}

gint64
dw_version_get_major (const char *text)
{
  guint64 packed = dw_version_pack (text);

  return packed != 0 ? (gint64) (packed >> (PART_BITS (1) + PART_BITS (2))) : -1;
}

char *
dw_version_unpack (guint64 packed)
{
  if (packed == 0)
    return NULL;
  return g_strdup_printf ("%u.%u.%u", (guint) (packed >> (PART_BITS (1) + PART_BITS (2))),
                          (guint) (packed >> PART_BITS (2) & PART_MASK (1)),
                          (guint) (packed & PART_MASK (2)));
}
