/* The stub model's mind: which response a request gets. See prebump/dw-stub.h for the script. */
#pragma once

#include "dw-stub-protocols.h"

G_BEGIN_DECLS

typedef struct DwStubModel DwStubModel;

/* Both arguments must outlive the model. */
DwStubModel *dw_stub_model_new (const DwJson *script, const char *marker);
void dw_stub_model_free (DwStubModel *self);

/* Appends the body of the response to @out. With @is_streamed that is a stream of events. */
void dw_stub_model_answer (DwStubModel *self, const DwStubProtocol *wire, const DwJson *request,
                           gboolean is_streamed, GString *out);

/* Whether the agent has asked far more often than the script explains. */
gboolean dw_stub_model_is_exhausted (const DwStubModel *self);

char *dw_stub_model_dup_log (const DwStubModel *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwStubModel, dw_stub_model_free)

G_END_DECLS
