#include "usage/dw-usage-format.h"

#include "base/dw-text.h"

#include <math.h>
#include <string.h>

/* Finer than any rate, and coarse enough to hide the order in which the sum was made. */
#define PARTS_OF_A_DOLLAR 1e9

static void
set_dollars (JsonObject *object, const char *key, double dollars)
{
  dw_object_set_amount (object, key, round (dollars * PARTS_OF_A_DOLLAR) / PARTS_OF_A_DOLLAR);
}

static void
set_sum (JsonObject *object, const DwUsageSum *sum)
{
  json_object_set_object_member (object, "tokens", dw_tokens_to_json (&sum->tokens));
  set_dollars (object, "cost_usd", sum->cost);
  set_dollars (object, "estimated_cost_usd", sum->estimate);
  json_object_set_int_member (object, "unpriced_tokens", sum->unpriced_tokens);
}

static void
set_price_list (JsonObject *object, const DwPriceFile *prices)
{
  JsonObject *list;

  if (prices->list == NULL)
    {
      json_object_set_null_member (object, "price_list");
      return;
    }

  list = dw_object_add_object (object, "price_list");
  json_object_set_string_member (list, "path", prices->path);
  json_object_set_int_member (list, "models", dw_price_list_count_models (prices->list));
  dw_object_set_time (list, "updated_at", prices->updated_at);
}

static const char *
get_priced_name (const DwUsageReport *report, const DwUsageRow *row)
{
  if (row->sum.estimate < 0)
    return NULL;
  return dw_price_get_name (dw_price_list_find (report->prices->list, row->key));
}

JsonObject *
dw_usage_to_json (const DwUsageReport *report, GPtrArray *rows, DwUsageGrouping by)
{
  JsonObject *object = json_object_new ();
  JsonArray *array = dw_object_add_array (object, "rows");

  json_object_set_string_member (object, "by", dw_usage_grouping_names[by]);
  json_object_set_int_member (object, "sessions_without_tokens", report->n_uncounted);
  set_sum (dw_object_add_object (object, "total"), &report->total);
  set_price_list (object, report->prices);

  for (guint i = 0; i < rows->len; i++)
    {
      const DwUsageRow *row = rows->pdata[i];
      JsonObject *element = dw_array_add_object (array);

      json_object_set_string_member (element, "key", row->key);
      set_sum (element, &row->sum);
      if (by == DW_USAGE_BY_MODEL)
        json_object_set_string_member (element, "priced_as", get_priced_name (report, row));
      else if (by == DW_USAGE_BY_SESSION)
        json_object_set_string_member (element, "title", row->run->session->title);
    }
  return object;
}

/* An apostrophe makes a spreadsheet take what follows as text. Where it splits at semicolons, as
 * in much of Europe, a cell can also begin after one of those, whatever the quotes. */
static void
append_text (GString *csv, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text != NULL ? text : "", -1);
  g_autofree char *line = dw_text_to_line (valid, (guint) strlen (valid));
  gboolean is_quoted = strpbrk (line, ",;\"") != NULL;
  gboolean may_begin_cell = TRUE;

  g_string_append (csv, is_quoted ? "\"" : "");
  for (const char *at = line; *at != '\0'; at++)
    {
      if (may_begin_cell && strchr ("=+-@", *at) != NULL)
        g_string_append_c (csv, '\'');
      if (*at == '"')
        g_string_append_c (csv, '"');
      g_string_append_c (csv, *at);
      may_begin_cell = *at == ';' || (may_begin_cell && (*at == ' ' || *at == '"'));
    }
  g_string_append (csv, is_quoted ? "\"" : "");
}

static void
append_dollars (GString *csv, double dollars)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append_c (csv, ',');
  if (dollars >= 0)
    g_string_append (csv, g_ascii_formatd (text, sizeof text, "%.6f", dollars));
}

char *
dw_usage_to_csv (GPtrArray *rows, DwUsageGrouping by)
{
  GString *csv = g_string_new (dw_usage_grouping_names[by]);

  g_string_append (csv, ",input,output,cache_read,cache_write,cost_usd,estimated_cost_usd");
  g_string_append_printf (csv, ",unpriced_tokens%s\n", by == DW_USAGE_BY_SESSION ? ",title" : "");
  for (guint i = 0; i < rows->len; i++)
    {
      const DwUsageRow *row = rows->pdata[i];
      const DwTokens *tokens = &row->sum.tokens;

      append_text (csv, row->key);
      g_string_append_printf (csv, ",%lld,%lld,%lld,%lld", (long long) tokens->input,
                              (long long) tokens->output, (long long) tokens->cache_read,
                              (long long) tokens->cache_write);
      append_dollars (csv, row->sum.cost);
      append_dollars (csv, row->sum.estimate);
      g_string_append_printf (csv, ",%lld", (long long) row->sum.unpriced_tokens);
      if (by == DW_USAGE_BY_SESSION)
        append_text (g_string_append_c (csv, ','), row->run->session->title);
      g_string_append_c (csv, '\n');
    }
  return g_string_free (csv, FALSE);
}
