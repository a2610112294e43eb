/* Making records and names fit to share. */
#pragma once

#include "fingerprint/dw-baseline.h"
#include "records/dw-record.h"

G_BEGIN_DECLS

/* One line of JSON with the record's keys, structure and kinds, and none of its data. It has the
 * same fingerprint as @record. */
char *dw_redact_record (const DwJson *rules, const DwRecord *record);

/* Looks for what may be private in a text that is meant for sharing: an address, a home folder, a
 * key or a long token. Names that @baseline has are not tokens. Gives a translated phrase for the
 * first hit, such as "an email address", or NULL. */
const char *dw_redact_find_private (const char *text, const DwBaseline *baseline);

/* The same for a name that is to enter a baseline, where a long run without digits is just a name.
 */
gboolean dw_redact_is_private_name (const char *name);

G_END_DECLS
