/* Worker threads that run jobs, and hand what they yield to one other thread. */
#pragma once

#include "index/refresh/dw-read-job.h"

G_BEGIN_DECLS

typedef struct DwCrew DwCrew;

typedef struct
{
  DwJob *job;
  GPtrArray *drafts;
  gboolean is_last; /* The job has its outcome, and no worker has it any longer. */
} DwDelivery;

DwCrew *dw_crew_new (const DwContext *context, guint n_workers);

/* Only once every job's last delivery has been taken. */
void dw_crew_free (DwCrew *self);

void dw_crew_add (DwCrew *self, DwJob *job);

/* Makes every job end soon, with an error. Any thread may call it. */
void dw_crew_cancel (DwCrew *self);

/* NULL if nothing came in time. Workers wait while too much lies here. */
DwDelivery *dw_crew_take (DwCrew *self, gint64 timeout_us);
void dw_delivery_free (DwDelivery *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwCrew, dw_crew_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwDelivery, dw_delivery_free)

G_END_DECLS
