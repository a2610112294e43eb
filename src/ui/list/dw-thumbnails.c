#include "list/dw-thumbnails.h"

#include "common/dw-image.h"
#include "common/dw-widget-util.h"

#include <glib/gi18n.h>

#define MAX_IMAGES 3
#define WIDTH 60
#define HEIGHT 42

/* Enough to fill a thumbnail on a screen of high density. */
#define DECODED_SIDE 160

struct _DwThumbnails
{
  GtkBox parent_instance;
  DwSession *session;
  GCancellable *loading;
};

typedef struct
{
  DwEventId event;
  GdkTexture *texture; /* NULL if the store has only a link, or the image is damaged. */
} Image;

G_DEFINE_FINAL_TYPE (DwThumbnails, dw_thumbnails, GTK_TYPE_BOX)

static void
image_clear (gpointer data)
{
  g_clear_object (&((Image *) data)->texture);
}

static Image
load_image (DwTranscript *transcript, DwEventId id)
{
  g_autoptr (DwEvent) event = dw_transcript_load_event (transcript, id, 0, NULL);
  g_autoptr (GBytes) bytes =
      event != NULL ? dw_transcript_load_image (transcript, event, NULL) : NULL;

  return (Image){ id, bytes != NULL ? dw_image_decode (bytes, DECODED_SIDE, DECODED_SIDE, NULL)
                                    : NULL };
}

static gpointer
load_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  const DwSession *session = data;
  g_autoptr (DwTranscript) transcript =
      dw_service_open_transcript (service, session->agent, session->id, cancellable, error);
  const GArray *outline;
  GArray *images;

  if (transcript == NULL)
    return NULL;

  outline = dw_transcript_get_outline (transcript);
  images = g_array_new (FALSE, FALSE, sizeof (Image));
  g_array_set_clear_func (images, image_clear);
  for (DwEventId id = 0; id < outline->len && images->len < MAX_IMAGES; id++)
    {
      const DwOutlineItem *item = &g_array_index (outline, DwOutlineItem, id);
      Image image;

      if (item->kind != DW_EVENT_IMAGE || !dw_event_is_shown (item->kind, item->flags))
        continue;
      image = load_image (transcript, id);
      g_array_append_val (images, image);
    }
  return images;
}

/* An overlay's child does not count in its size, so the image cannot make the row grow. */
static GtkWidget *
new_thumbnail (DwThumbnails *self, const Image *image)
{
  g_autofree char *key = dw_session_dup_name (self->session);
  GtkWidget *frame =
      g_object_new (GTK_TYPE_OVERLAY, "width-request", WIDTH, "height-request", HEIGHT, NULL);
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "child", frame, "focusable", FALSE, "tooltip-text",
                    _ ("Go to the Image"), "overflow", GTK_OVERFLOW_HIDDEN, NULL);

  gtk_overlay_add_overlay (
      GTK_OVERLAY (frame),
      image->texture != NULL
          ? g_object_new (GTK_TYPE_PICTURE, "paintable", image->texture, "content-fit",
                          GTK_CONTENT_FIT_COVER, NULL)
          : (gpointer) gtk_image_new_from_icon_name ("image-x-generic-symbolic"));
  gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "(su)", key, image->event);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "sessions.open-event");
  dw_ui_set_name (button, _ ("Go to the Image"));
  return button;
}

static void
loaded_cb (GObject *object, GAsyncResult *task, gpointer owner)
{
  g_autoptr (GArray) images = dw_job_runner_run_finish (task, NULL);
  DwThumbnails *self = owner;
  g_autofree char *more = NULL;
  GtkWidget *label;

  for (guint i = 0; images != NULL && i < images->len; i++)
    gtk_box_append (GTK_BOX (self), new_thumbnail (self, &g_array_index (images, Image, i)));
  if (images == NULL || self->session->n_images <= images->len)
    return;

  more = g_strdup_printf ("+%'u", self->session->n_images - images->len);
  label = gtk_label_new (more);
  gtk_widget_add_css_class (label, "detail");
  gtk_box_append (GTK_BOX (self), label);
}

void
dw_thumbnails_set_session (DwThumbnails *self, DwJobRunner *runner, DwSession *session)
{
  static const DwJob job = { DW_LANE_SUMMARY, load_run, (GDestroyNotify) dw_session_unref,
                             (GDestroyNotify) g_array_unref };
  GtkWidget *child;

  gtk_widget_set_visible (GTK_WIDGET (self), session != NULL);
  if (session != NULL && self->session != NULL &&
      session->reading_id == self->session->reading_id &&
      session->n_images == self->session->n_images)
    return;

  dw_cancellable_clear (&self->loading);
  g_clear_pointer (&self->session, dw_session_unref);
  while ((child = gtk_widget_get_first_child (GTK_WIDGET (self))) != NULL)
    gtk_box_remove (GTK_BOX (self), child);
  if (session == NULL)
    return;

  self->session = dw_session_ref (session);
  dw_job_runner_run_async (runner, &job, dw_session_ref (session),
                           dw_cancellable_renew (&self->loading), loaded_cb, self);
}

static void
dw_thumbnails_dispose (GObject *object)
{
  DwThumbnails *self = DW_THUMBNAILS (object);

  dw_cancellable_clear (&self->loading);
  g_clear_pointer (&self->session, dw_session_unref);
  G_OBJECT_CLASS (dw_thumbnails_parent_class)->dispose (object);
}

static void
dw_thumbnails_class_init (DwThumbnailsClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = dw_thumbnails_dispose;
}

static void
dw_thumbnails_init (DwThumbnails *self)
{
  gtk_box_set_spacing (GTK_BOX (self), 6);
  gtk_widget_set_size_request (GTK_WIDGET (self), -1, HEIGHT);
  gtk_widget_set_margin_top (GTK_WIDGET (self), 3);
  gtk_widget_add_css_class (GTK_WIDGET (self), "thumbnails");
}
