/* Picks records, or values within them, for the "bench" section of a descriptor.
 *
 *     session[type=message].message[role=user|assistant].content[!text]
 *
 * The first name is a stream and the others are keys; "|" gives alternatives. Arrays are entered
 * unwritten. A test is [PATH=VALUES], [PATH] for a value that is neither null, blank nor empty, or
 * either with a "!" first for its opposite.
 */
#pragma once

#include "records/dw-record.h"

G_BEGIN_DECLS

/* Any number of selectors. Immutable: any thread may use one. */
typedef struct DwSelector DwSelector;

typedef void (*DwSelectFunc) (const DwJson *value, gpointer data);

/* @texts is a string, an array of them, or NULL. One that is malformed picks nothing. */
DwSelector *dw_selector_new (const DwJson *texts);
void dw_selector_free (DwSelector *self);

gboolean dw_selector_is_well_formed (const DwSelector *self);
gboolean dw_selector_is_empty (const DwSelector *self);

/* Returns the number of values picked. @func may be NULL. */
guint dw_selector_run (const DwSelector *self, const DwRecord *record, DwSelectFunc func,
                       gpointer data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwSelector, dw_selector_free)

G_END_DECLS
