/* The options by which commands choose sessions. */
#pragma once

#include "dw-command.h"

G_BEGIN_DECLS

typedef struct
{
  char *agent;
  char *project;
  char *machine;
  char *since;
  char *until;
  gboolean starred;
  int limit; /* Starts as the default. */
  GOptionEntry entries[16];
} DwFilterOptions;

/* The entries for dw_command_parse(): a few of the command's @own, which may be NULL, and these. */
const GOptionEntry *dw_filter_options_get_entries (DwFilterOptions *self, const GOptionEntry *own);

/* The filter points into @self. */
gboolean dw_filter_options_fill (DwFilterOptions *self, DwCommand *command, DwFilter *filter);
void dw_filter_options_clear (DwFilterOptions *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (DwFilterOptions, dw_filter_options_clear)

G_END_DECLS
