#include "export/dw-redactor.h"

#include <glib/gi18n.h>
#include <string.h>

#define MASK "[REDACTED]"

/* A key starts a word, or follows a line break that is spelled out, as in JSON. */
#define START "(?:(?<![A-Za-z0-9])|(?<=\\\\[nrt]))"
#define QUOTE "\\\\?[\"']"
#define VALUE "[^\\s\"'`,;&()<>{}\\[\\]\\\\]"
#define SECRET_NAME                                                                                \
  "(?i:(?:api|access|secret|private|signing|encryption|account|auth)[_-]?key|secret|token"         \
  "|passw(?:or)?d|passphrase|credentials?)"
#define ASSIGN "(?:" QUOTE ")?[ \\t]*+(?::=|=>|[:=])[ \\t]*+"

/* Each matches only what is to be masked: \K drops the name before it. */
static const char *const patterns[] = {
  /* Output is often cut, so the last line of a private key may be missing. */
  "-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:[\\s\\S]{0,16384}?-----END [A-Z ]*-----"
  "|[A-Za-z0-9+/=\\s\\\\]*[A-Za-z0-9+/=])",

  /* Keys that their issuers give a prefix. */
  START "sk-(?=[\\w-]*[0-9A-Z]|ant-|proj-)[\\w-]{12,}+",
  START "(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|[sr]k_(?:live|test)_|whsec_|GOCSPX-"
        "|AIza|pypi-AgE|dop_v1_|shpat_|lin_api_|sbp_)[\\w-]{12,}+",
  START "(?:hf_|npm_|gsk_|xai-|pplx-|r8_)[A-Za-z0-9]{24,}+",
  START "(?:AKIA|ASIA)[A-Z0-9]{16}\\b",
  START "(?:ya29|SG)\\.[\\w.-]{24,}+",
  START "eyJ[\\w-]{8,}+\\.[\\w-]{8,}+\\.[\\w-]*+",
  "hooks\\.slack\\.com/services/\\K[\\w/]{16,}+",

  /* Headers and addresses. */
  "(?i:authorization)" ASSIGN "(?:" QUOTE ")?(?i:bearer|basic|token) \\K[\\w.~+/=-]{6,}+",
  "Bearer \\K(?=[\\w.~+/=-]*\\d)[\\w.~+/=-]{12,}+",
  "://[^\\s:/@]*+:\\K(?![$\\[{<])[^\\s/\"']+(?=@[\\w\\[])",

  /* A value by its name: in quotes, in the environment, or too odd to be a word of code. */
  SECRET_NAME ASSIGN QUOTE "\\K(?![$<{\\[])[^\\s\"'\\\\]{6,}+(?=" QUOTE ")",
  "(?i:passw(?:or)?d|passphrase)" ASSIGN "\"\\K(?![$<{\\[])[^\\n\"]{6,128}+(?=\")",
  "(?:_KEY|SECRET|TOKEN|PASSW(?:OR)?D|_PASS|_PWD)=(?:" QUOTE ")?\\K(?!\\$)" VALUE "{6,}+(?![(\\[])",
  "(?:" SECRET_NAME ASSIGN "|--(?:password|token|api-key) )\\K(?!\\$)(?=" VALUE "*\\d)(?=" VALUE
  "*[A-Za-z])" VALUE "{7,}+(?![(\\[])",
};

struct DwRedactor
{
  GRegex *secrets;
  GPtrArray *homes; /* GRegex. */
  GHashTable *found;
  guint n_paths;
};

/* Without G_REGEX_RAW, every match would validate the rest of the text again. */
static GRegex *
compile (const char *pattern)
{
  return g_regex_new (pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
}

DwRedactor *
dw_redactor_new (void)
{
  DwRedactor *self = g_new0 (DwRedactor, 1);
  g_autoptr (GString) pattern = g_string_new (patterns[0]);

  for (guint i = 1; i < G_N_ELEMENTS (patterns); i++)
    g_string_append_printf (pattern, "|%s", patterns[i]);
  self->secrets = compile (pattern->str);
  self->homes = g_ptr_array_new_with_free_func ((GDestroyNotify) g_regex_unref);
  self->found = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void
dw_redactor_free (DwRedactor *self)
{
  g_regex_unref (self->secrets);
  g_ptr_array_unref (self->homes);
  g_hash_table_unref (self->found);
  g_free (self);
}

void
dw_redactor_add_home (DwRedactor *self, const char *home)
{
  g_autofree char *path = g_canonicalize_filename (home, "/");
  g_autofree char *literal = g_regex_escape_string (path, -1);
  g_autofree char *pattern = NULL;

  if (g_str_equal (path, "/"))
    return;

  if (strchr (path + 1, '/') == NULL)
    pattern = g_strdup_printf (START "%s(?![\\w-]|\\.\\w)", literal);
  else
    {
      /* Agents name folders after a project's path, with dashes for the slashes. */
      g_autofree char *dashed = g_regex_escape_string (g_strdelimit (path, "/", '-'), -1);

      pattern = g_strdup_printf ("%s(?![\\w-]|\\.\\w)|%s(?!\\w)", literal, dashed);
    }
  g_ptr_array_add (self->homes, compile (pattern));
}

void
dw_redactor_add_home_of (DwRedactor *self, const char *path)
{
  g_autoptr (GRegex) usual = compile ("^(?:(?:/var)?/(?:home|Users)/[^/]+|/root(?=/|$))");
  g_autoptr (GMatchInfo) match = NULL;

  if (path != NULL && g_regex_match (usual, path, 0, &match))
    {
      g_autofree char *home = g_match_info_fetch (match, 0);

      dw_redactor_add_home (self, home);
    }
}

static gboolean
mask_secret_cb (const GMatchInfo *match, GString *result, gpointer data)
{
  DwRedactor *self = data;

  g_hash_table_add (self->found, g_match_info_fetch (match, 0));
  g_string_append (result, MASK);
  return FALSE;
}

static gboolean
mask_home_cb (const GMatchInfo *match, GString *result, gpointer data)
{
  DwRedactor *self = data;

  self->n_paths++;
  g_string_append_c (result, '~');
  return FALSE;
}

/* Text that could not be checked to its end is masked whole. */
static char *
mask (DwRedactor *self, GRegex *regex, const char *text, GRegexEvalCallback callback)
{
  char *masked = g_regex_replace_eval (regex, text, -1, 0, 0, callback, self, NULL);

  return masked != NULL ? masked : g_strdup (MASK);
}

char *
dw_redactor_apply (DwRedactor *self, const char *text)
{
  char *masked = mask (self, self->secrets, text, mask_secret_cb);

  for (guint i = 0; i < self->homes->len; i++)
    {
      g_autofree char *before = masked;

      masked = mask (self, self->homes->pdata[i], before, mask_home_cb);
    }
  return masked;
}

char *
dw_redactor_apply_to_excerpt (DwRedactor *self, const char *text)
{
  g_autofree char *words = NULL;
  gsize length = strlen (text);

  if (!g_str_has_suffix (text, "…"))
    return dw_redactor_apply (self, text);

  length -= strlen ("…");
  while (length > 0 && g_ascii_isgraph (text[length - 1]))
    length--;
  words = g_strdup_printf ("%.*s…", (int) length, text);
  return dw_redactor_apply (self, words);
}

DwRedactions
dw_redactor_get_count (DwRedactor *self)
{
  return (DwRedactions){ g_hash_table_size (self->found), self->n_paths };
}

char *
dw_redactions_describe (DwRedactions count)
{
  g_autofree char *secrets =
      g_strdup_printf (ngettext ("%'u secret", "%'u secrets", count.n_secrets), count.n_secrets);
  g_autofree char *paths =
      g_strdup_printf (ngettext ("%'u home path", "%'u home paths", count.n_paths), count.n_paths);

  /* Translators: as in "2 secrets and 1 home path". */
  return g_strdup_printf (_ ("%s and %s"), secrets, paths);
}
