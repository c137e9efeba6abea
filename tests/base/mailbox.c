#include "support/harness.h"

#include "base/mailbox.h"

static GMutex lock;
static GgMailbox mailbox;
static GList links[3];

static void
open_mailbox (guint capacity)
{
  gg_mailbox_init (&mailbox, &lock);
  mailbox.capacity = capacity;
  for (gsize i = 0; i < G_N_ELEMENTS (links); i++)
    links[i] = (GList){.data = &links[i]};
  g_mutex_lock (&lock);
  gg_mailbox_set_mode (&mailbox, GG_MAILBOX_OPEN, FALSE);
}

static void
close_mailbox (void)
{
  g_mutex_unlock (&lock);
  gg_mailbox_clear (&mailbox);
}

static gboolean
is_readable (void)
{
  const GgFlag *flag = gg_mailbox_get_flag (&mailbox);
  return is_signalled (gg_flag_get_fd (flag), gg_flag_get_handle (flag));
}

START_TEST (drops_the_oldest_when_it_is_full)
{
  open_mailbox (2);
  ck_assert_ptr_null (gg_mailbox_post (&mailbox, &links[0]));
  ck_assert_ptr_null (gg_mailbox_post (&mailbox, &links[1]));
  ck_assert_ptr_eq (gg_mailbox_post (&mailbox, &links[2]), &links[0]);
  ck_assert_ptr_eq (gg_mailbox_pop (&mailbox, 0), &links[1]);
  ck_assert_ptr_eq (gg_mailbox_pop (&mailbox, 0), &links[2]);
  ck_assert_ptr_null (gg_mailbox_pop (&mailbox, 1000));
  close_mailbox ();
}
END_TEST

START_TEST (is_readable_for_items_and_once_for_the_end)
{
  open_mailbox (2);
  gg_mailbox_set_mode (&mailbox, GG_MAILBOX_PAUSED, FALSE);
  gg_mailbox_post (&mailbox, &links[0]);
  ck_assert (!is_readable () && gg_mailbox_pop (&mailbox, 1000) == NULL);
  gg_mailbox_set_mode (&mailbox, GG_MAILBOX_OPEN, FALSE);
  ck_assert (is_readable () && gg_mailbox_pop (&mailbox, 0) != NULL && !is_readable ());

  gg_mailbox_set_mode (&mailbox, GG_MAILBOX_ENDED, TRUE);
  gg_mailbox_set_mode (&mailbox, GG_MAILBOX_ENDED, FALSE);
  ck_assert (is_readable () && gg_mailbox_pop (&mailbox, -1) == NULL && !is_readable ());
  close_mailbox ();
}
END_TEST

static gpointer
post_one (gpointer link)
{
  g_mutex_lock (&lock);
  gg_mailbox_post (&mailbox, link);
  g_mutex_unlock (&lock);
  return NULL;
}

START_TEST (ends_a_pop_that_sleeps_or_spins)
{
  open_mailbox (1);
  for (int spins = 0; spins < 2; spins++) {
    gg_mailbox_set_spinning (&mailbox, spins);
    GThread *poster = g_thread_new ("poster", post_one, &links[spins]);
    ck_assert_ptr_eq (gg_mailbox_pop (&mailbox, PATIENCE_US), &links[spins]);
    g_thread_join (poster);
  }
  close_mailbox ();
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, drops_the_oldest_when_it_is_full,
           is_readable_for_items_and_once_for_the_end, ends_a_pop_that_sleeps_or_spins)
