ui_sources += files(
  'dw-filter-bar.c',
  'dw-filter-button.c',
  'dw-index-status.c',
  'dw-item-merge.c',
  'dw-keep-offer.c',
  'dw-listing.c',
  'dw-session-item.c',
  'dw-session-list.c',
  'dw-session-menu.c',
  'dw-session-model.c',
  'dw-session-row.c',
)
