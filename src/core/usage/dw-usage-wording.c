#include "usage/dw-usage-wording.h"

#include <glib/gi18n.h>

#define CENT 0.01

char *
dw_usage_word_count (gint64 count)
{
  double number = (double) count;

  if (number >= 999.5e9)
    /* Translators: trillions of tokens. */
    return g_strdup_printf (_ ("%.3gT"), number / 1e12);
  if (number >= 999.5e6)
    /* Translators: billions of tokens. */
    return g_strdup_printf (_ ("%.3gB"), number / 1e9);
  if (number >= 999.5e3)
    /* Translators: millions of tokens. */
    return g_strdup_printf (_ ("%.3gM"), number / 1e6);
  if (number >= 1e3)
    /* Translators: thousands of tokens. */
    return g_strdup_printf (_ ("%.3gk"), number / 1e3);
  return g_strdup_printf ("%d", (int) count);
}

char *
dw_usage_word_dollars (double dollars)
{
  if (dollars > 0 && dollars < CENT / 2)
    /* Translators: less than this many US dollars. */
    return g_strdup_printf (_ ("<$%.2f"), CENT);
  /* Translators: US dollars. */
  return g_strdup_printf (_ ("$%'.2f"), dollars);
}

char *
dw_usage_word_cost (const DwUsageSum *sum)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new_null_terminated (3, g_free, TRUE);

  if (sum->cost > 0)
    g_ptr_array_add (parts, dw_usage_word_dollars (sum->cost));
  if (sum->estimate >= 0)
    {
      g_autofree char *dollars = dw_usage_word_dollars (sum->estimate);

      /* Translators: an estimated amount, as in "~$3.40". */
      g_ptr_array_add (parts, g_strdup_printf (_ ("~%s"), dollars));
    }
  if (sum->unpriced_tokens > 0 || parts->len == 0)
    g_ptr_array_add (parts, g_strdup (C_ ("cost", "unknown")));
  return g_strjoinv (" + ", (char **) parts->pdata);
}

char *
dw_usage_word_unpriced (const DwUsageReport *report)
{
  g_autofree char *count = dw_usage_word_count (report->total.unpriced_tokens);

  if (report->total.unpriced_tokens == 0)
    return NULL;
  if (report->prices->list == NULL)
    return g_strdup_printf (_ ("Without a price list, the cost of %s tokens is unknown."), count);
  return g_strdup_printf (_ ("The cost leaves out %s tokens of models with no price."), count);
}

char *
dw_usage_word_uncounted (const DwUsageReport *report)
{
  if (report->n_uncounted == 0)
    return NULL;
  return g_strdup_printf (
      ngettext ("%'u session has no record of its tokens, and is not counted.",
                "%'u sessions have no record of their tokens, and are not counted.",
                report->n_uncounted),
      report->n_uncounted);
}
