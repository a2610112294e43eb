/* Offers to keep every session, once an agent that deletes its history has some. Set its
 * properties "runner" and "state" once. The latter stores the answer; without it there is no offer.
 */
#pragma once

#include "jobs/dw-job-runner.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_KEEP_OFFER (dw_keep_offer_get_type ())
G_DECLARE_FINAL_TYPE (DwKeepOffer, dw_keep_offer, DW, KEEP_OFFER, AdwBin)

G_END_DECLS
