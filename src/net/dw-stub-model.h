/* The stub model's mind: which response a request gets. See prebump/dw-stub.h for the script. */
#pragma once

#include "dw-stub-protocols.h"

G_BEGIN_DECLS

typedef struct DwModel DwModel;

/* Both arguments must outlive the model. */
DwModel *dw_model_new (const DwJson *script, const char *marker);
void dw_model_free (DwModel *self);

/* Appends the body of the response to @out. With @is_streamed that is a stream of events. */
void dw_model_answer (DwModel *self, const DwWire *wire, const DwJson *request,
                      gboolean is_streamed, GString *out);

/* Whether the agent has asked far more often than the script explains. */
gboolean dw_model_is_exhausted (const DwModel *self);

char *dw_model_dup_log (const DwModel *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwModel, dw_model_free)

G_END_DECLS
