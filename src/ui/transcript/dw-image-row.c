/* An image: small in its row, and large in a window of its own. */
#include "common/dw-dialogs.h"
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

/* A few kilobytes of PNG can claim gigabytes of pixels. */
#define MAX_MEGAPIXELS 70

typedef struct
{
  int max_width;
  int max_height;
  int width; /* As the image states them; 0 until it has. */
  int height;
} Sizes;

static gboolean
is_too_large (const Sizes *sizes)
{
  return (double) sizes->width * sizes->height > MAX_MEGAPIXELS * 1e6;
}

static void
size_prepared_cb (GdkPixbufLoader *loader, int width, int height, Sizes *sizes)
{
  double scale = MIN ((double) sizes->max_width / width, (double) sizes->max_height / height);

  sizes->width = width;
  sizes->height = height;
  if (is_too_large (sizes))
    gdk_pixbuf_loader_set_size (loader, 0, 0);
  else if (scale < 1)
    gdk_pixbuf_loader_set_size (loader, MAX ((int) (width * scale), 1),
                                MAX ((int) (height * scale), 1));
}

static GdkTexture *
decode (GBytes *bytes, Sizes *sizes, GError **error)
{
  const char *type = dw_image_sniff_type (bytes);
  g_autoptr (GdkPixbufLoader) loader = NULL;

  if (type == NULL)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                           _ ("It is not a PNG, JPEG, GIF or WebP image."));
      return NULL;
    }

  loader = gdk_pixbuf_loader_new_with_mime_type (type, error);
  if (loader == NULL)
    return NULL;
  g_signal_connect (loader, "size-prepared", G_CALLBACK (size_prepared_cb), sizes);

  /* The decoders word their errors for programmers. */
  if (gdk_pixbuf_loader_write_bytes (loader, bytes, NULL) &&
      gdk_pixbuf_loader_close (loader, NULL) && gdk_pixbuf_loader_get_pixbuf (loader) != NULL &&
      !is_too_large (sizes))
    return gdk_texture_new_for_pixbuf (gdk_pixbuf_loader_get_pixbuf (loader));

  if (is_too_large (sizes))
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                 _ ("It is too large: %'d × %'d pixels, and the limit is %d megapixels. An export "
                    "as HTML includes it."),
                 sizes->width, sizes->height, MAX_MEGAPIXELS);
  else
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                         _ ("It is damaged or too large."));
  return NULL;
}

static GdkTexture *
load (DwService *service, const DwEventRef *ref, int width, int height, GError **error)
{
  g_autoptr (DwEventRef) open = dw_event_ref_open (ref, service, error);
  g_autoptr (GBytes) bytes =
      open != NULL ? dw_transcript_load_image (open->transcript, open->event, error) : NULL;

  return bytes != NULL ? decode (bytes, &(Sizes){ width, height, 0, 0 }, error) : NULL;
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
