#include "common/dw-dialogs.h"
#include "ui/support/dw-ui-test.h"

static void
count_cb (GtkWidget *parent, gpointer count)
{
  (*(int *) count)++;
}

static void
remember_cb (GtkWidget *parent, const char *path, gpointer chosen)
{
  *(char **) chosen = g_strdup (path);
}

static void
test_confirm (void)
{
  GtkWidget *label = gtk_label_new ("Behind the dialog");
  GtkWindow *window = dw_ui_test_show (label, 600, 400);
  const char *body = "Both <b> & </b> are plain text in the body of a question.";
  int count = 0;

  dw_dialog_confirm (label, "Go Ahead?", body, "_Proceed", 0, count_cb, &count, NULL);
  dw_ui_test_wait_for (NULL, body);
  dw_ui_test_click (NULL, "Cancel");
  g_assert_cmpint (count, ==, 0);

  dw_dialog_confirm (label, "Go Ahead?", body, "_Proceed", 0, count_cb, &count, NULL);
  dw_ui_test_click (NULL, "Proceed");
  g_assert_cmpint (count, ==, 1);
  gtk_window_destroy (window);
}

static void
test_choosers (void)
{
  GtkWidget *label = gtk_label_new ("Behind the dialog");
  GtkWindow *window = dw_ui_test_show (label, 600, 400);
  g_autofree char *file = NULL;
  g_autofree char *folder = NULL;

  dw_test_write ("notes/old.txt", "");
  dw_dialog_save_file (label, "Save", "untitled.txt", remember_cb, &file, NULL);
  dw_ui_test_choose_file (dw_test_path ("notes/new.txt"));
  g_assert_cmpstr (file, ==, dw_test_path ("notes/new.txt"));

  dw_dialog_choose_folder (label, "Choose", remember_cb, &folder, NULL);
  dw_ui_test_choose_file (dw_test_path ("notes"));
  g_assert_cmpstr (folder, ==, dw_test_path ("notes"));
  gtk_window_destroy (window);
}

static void
test_copy (void)
{
  GtkWidget *label = gtk_label_new ("Behind the toast");
  GtkWindow *window = dw_ui_test_show (label, 600, 400);
  g_autofree char *copied = NULL;

  dw_ui_copy (label, "make check", "Copied <a> & <b>");
  dw_ui_test_wait_for (window, "Copied <a> & <b>");
  copied = dw_ui_test_dup_clipboard ();
  g_assert_cmpstr (copied, ==, "make check");
  dw_ui_test_screenshot (window, "toast");
  gtk_window_destroy (window);
}

int
main (int argc, char **argv)
{
  dw_ui_test_init (&argc, &argv);
  dw_test_add ("/dialogs/confirm", test_confirm);
  dw_test_add ("/dialogs/choosers", test_choosers);
  dw_test_add ("/dialogs/copy", test_copy);
  return g_test_run ();
}
