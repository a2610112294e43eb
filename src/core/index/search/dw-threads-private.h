/* Shares the work of a search among a few threads, of which the caller's is one. They use the
 * caller's index under its mutex. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Runs @func on up to @max_threads at once, and waits for them all. */
void dw_threads_run (guint max_threads, GThreadFunc func, gpointer data);

/* Returns whether more items are needed. */
typedef gboolean (*DwItemFunc) (guint position, gpointer data);

/* Calls @func for each position below @n_items, until a call returns FALSE. By then it has been
 * called for all earlier positions, and perhaps for some later ones. Returns whether a call ended
 * the work in that way. */
gboolean dw_threads_spread (guint n_items, DwItemFunc func, gpointer data);

G_END_DECLS
