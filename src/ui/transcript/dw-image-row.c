/* An image: small in its row, and large in a window of its own. */
#include "common/dw-dialogs.h"
#include "common/dw-image.h"
#include "transcript/dw-entry-load.h"
#include "transcript/dw-row-widget-private.h"

#include <glib/gi18n.h>

#define ROW_WIDTH 390
#define NARROW_ROW_WIDTH 270
#define ROW_HEIGHT 200
#define LEAST_SIDE 32
#define LARGE_SIDE 4096

/* Twice what is shown, for a screen of high density. */
#define SMALL_WIDTH (2 * ROW_WIDTH)
#define SMALL_HEIGHT (2 * ROW_HEIGHT)

static GdkTexture *
load (DwService *service, const DwEventRef *ref, int width, int height, GError **error)
{
  g_autoptr (DwEventRef) open = dw_event_ref_open (ref, service, error);
  g_autoptr (GBytes) bytes =
      open != NULL ? dw_transcript_load_image (open->transcript, open->event, error) : NULL;

  return bytes != NULL ? dw_image_decode (bytes, width, height, error) : NULL;
}

static gpointer
large_worker (DwService *service, gpointer ref, GCancellable *cancellable, GError **error)
{
  return load (service, ref, LARGE_SIDE, LARGE_SIDE, error);
}

static GtkWidget *
new_picture (GdkTexture *texture)
{
  return g_object_new (GTK_TYPE_PICTURE, "paintable", texture, "content-fit",
                       GTK_CONTENT_FIT_SCALE_DOWN, "alternative-text", _ ("Image"), NULL);
}

static void
large_cb (GObject *object, GAsyncResult *task, gpointer list)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GdkTexture) texture = dw_job_runner_run_finish (task, &error);

  if (texture == NULL)
    dw_dialog_show_error (list, _ ("Cannot Show the Image"), error->message);
  else
    dw_dialog_show_page (list, _ ("Image"), new_picture (texture),
                         CLAMP (gdk_texture_get_width (texture), 360, 1200),
                         CLAMP (gdk_texture_get_height (texture) + 48, 300, 800));
}

static const DwJob large_job = { DW_LANE_OWN, large_worker, dw_event_ref_free, g_object_unref };

static void
run (DwRowWidget *self, const DwJob *job, GCancellable *cancellable, GAsyncReadyCallback callback,
     gpointer owner)
{
  dw_job_runner_run_async (
      dw_row_model_get_runner (self->model), job,
      dw_event_ref_new (dw_row_model_get_session (self->model), self->row->entry->spec.event),
      cancellable, callback, owner);
}

static void
clicked_cb (DwRowWidget *self)
{
  run (self, &large_job, NULL, large_cb, gtk_widget_get_parent (GTK_WIDGET (self)));
}

/* An overlay's child does not count in its size, so the row's height is not the image's to pick. */
static GtkWidget *
new_thumbnail (DwRowWidget *self)
{
  GdkTexture *texture = self->row->texture;
  double width = gdk_texture_get_width (texture);
  double height = gdk_texture_get_height (texture);
  double room = self->is_narrow ? NARROW_ROW_WIDTH : ROW_WIDTH;
  double scale = MIN (MIN (room / width, ROW_HEIGHT / height), 1);
  GtkWidget *frame = gtk_overlay_new ();

  gtk_widget_set_size_request (frame, MAX ((int) (width * scale), LEAST_SIDE),
                               MAX ((int) (height * scale), LEAST_SIDE));
  gtk_overlay_add_overlay (GTK_OVERLAY (frame), new_picture (texture));
  self->button =
      g_object_new (GTK_TYPE_BUTTON, "child", frame, "halign", GTK_ALIGN_START, "tooltip-text",
                    _ ("Open Image"), "overflow", GTK_OVERFLOW_HIDDEN, NULL);
  gtk_widget_add_css_class (self->button, "thumbnail");
  dw_ui_set_name (self->button, _ ("Open Image"));
  dw_ui_connect (self->button, "clicked", clicked_cb, self);
  return self->button;
}

static GtkWidget *
new_content (DwRowWidget *self)
{
  if (self->row->texture != NULL)
    return new_thumbnail (self);
  if (self->row->label != NULL)
    return dw_ui_new_paragraph (self->row->label, "dim-label");
  return g_object_new (ADW_TYPE_BIN, "height-request", ROW_HEIGHT, NULL);
}

static gpointer
small_worker (DwService *service, gpointer ref, GCancellable *cancellable, GError **error)
{
  return load (service, ref, SMALL_WIDTH, SMALL_HEIGHT, error);
}

static void
small_cb (GObject *object, GAsyncResult *task, gpointer owner)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GdkTexture) texture = dw_job_runner_run_finish (task, &error);
  DwRowWidget *self = owner;
  AdwBin *inner = ADW_BIN (adw_bin_get_child (ADW_BIN (self->body)));

  if (g_set_object (&self->row->texture, texture))
    self->row->entry->size +=
        (gsize) 4 * gdk_texture_get_width (texture) * gdk_texture_get_height (texture);
  if (error != NULL && self->row->label == NULL)
    self->row->label = g_strdup_printf (_ ("This image cannot be shown: %s"), error->message);
  adw_bin_set_child (inner, new_content (self));
}

static const DwJob small_job = { DW_LANE_SUMMARY, small_worker, dw_event_ref_free, g_object_unref };

GtkWidget *
dw_row_build_image (DwRowWidget *self)
{
  if (self->row->texture == NULL && self->row->label == NULL)
    run (self, &small_job, dw_cancellable_renew (&self->cancellable), small_cb, self);
  return new_content (self);
}
