#include "os/dw-notify.h"

#include <errno.h>

#ifdef __linux__

#include <sys/inotify.h>
#include <unistd.h>

#define NAMED (IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO)
#define LOST (IN_DELETE_SELF | IN_MOVE_SELF | IN_UNMOUNT | IN_Q_OVERFLOW)

int
dw_notify_open (void)
{
  return inotify_init1 (IN_NONBLOCK | IN_CLOEXEC);
}

int
dw_notify_add (int fd, const char *folder)
{
  return inotify_add_watch (fd, folder,
                            IN_MODIFY | NAMED | IN_DELETE_SELF | IN_MOVE_SELF | IN_ONLYDIR);
}

void
dw_notify_remove (int fd, int watch)
{
  inotify_rm_watch (fd, watch);
}

void
dw_notify_read (int fd, DwNotifyFunc func, gpointer data)
{
  _Alignas(struct inotify_event) char buffer[16384];
  gssize length = read (fd, buffer, sizeof buffer);

  for (gssize at = 0; at < length;)
    {
      const struct inotify_event *event = (const struct inotify_event *) (buffer + at);

      if ((event->mask & LOST) != 0)
        func (event->wd, DW_NOTIFY_LOST, NULL, data);
      else if (event->len > 0)
        func (event->wd, (event->mask & NAMED) != 0 ? DW_NOTIFY_NAMED : DW_NOTIFY_WRITTEN,
              event->name, data);
      at += (gssize) (sizeof *event + event->len);
    }
}

#else

int
dw_notify_open (void)
{
  return -1;
}

int
dw_notify_add (int fd, const char *folder)
{
  errno = ENOSYS;
  return -1;
}

void
dw_notify_remove (int fd, int watch)
{
}

void
dw_notify_read (int fd, DwNotifyFunc func, gpointer data)
{
}

#endif
