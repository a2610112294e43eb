/* Offers to keep every session, once an agent that deletes its history has some. */
#pragma once

#include "jobs/dw-job-runner.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_KEEP_OFFER (dw_keep_offer_get_type ())
G_DECLARE_FINAL_TYPE (DwKeepOffer, dw_keep_offer, DW, KEEP_OFFER, AdwBin)

/* @state remembers the answer, so without it nothing is offered. */
GtkWidget *dw_keep_offer_new (DwJobRunner *runner, GSettings *state);

G_END_DECLS
