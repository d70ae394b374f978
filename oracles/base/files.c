#include "oracles/base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "oracles/base/map.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define DRAFT(process) ".wavefuzz-" process ".part"

// Only reading tells the size of a pipe or a device, so their limit is one that is reached in a moment.
#define MOST_FILE_BYTES ((size_t)4 << 30)
#define MOST_STREAM_BYTES ((size_t)256 << 20)

static _Noreturn void fail_to_read(const char *path) {
  wf_die(WF_EXIT_BAD_INPUT, "cannot read %s: %s", path,
         errno == EFBIG ? "the limit is 4 GiB for a file, and 256 MiB for a pipe or a device"
                        : strerror(errno));
}

bool wf_read_descriptor(int descriptor, wf_buffer *out) {
  struct stat status;
  size_t expected = !fstat(descriptor, &status) && S_ISREG(status.st_mode) ? (size_t)status.st_size + 1 : 0;
  size_t most = out->size + (expected ? MOST_FILE_BYTES : MOST_STREAM_BYTES);
  for (size_t chunk = expected ? expected : 1 << 16;; chunk = expected ? 32 : 1 << 16) {
    if (expected > MOST_FILE_BYTES + 1 || out->size > most) return errno = EFBIG, false;
    char *room = wf_buffer_extend(out, chunk);
    wf_prefer_huge_pages(room, chunk);
    ssize_t got = read(descriptor, room, chunk);
    out->size -= chunk - (got > 0 ? (size_t)got : 0);
    out->data[out->size] = 0;
    if (!got || (got < 0 && errno != EINTR)) return !got;
    if ((size_t)got == chunk) expected = 0;
  }
}

bool wf_write_descriptor(int descriptor, wf_span bytes) {
  while (bytes.size) {
    ssize_t written = write(descriptor, bytes.data, bytes.size);
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes = wf_span_after(bytes, (size_t)written);
  }
  return true;
}

bool wf_try_read_file(const char *path, wf_buffer *out) {
  if (!strcmp(path, "-")) return wf_read_descriptor(STDIN_FILENO, out);
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  bool good = wf_read_descriptor(descriptor, out);
  int cause = errno;
  (void)close(descriptor);
  errno = cause;
  return good;
}

wf_buffer wf_read_file(const char *path) {
  wf_buffer content = {0};
  if (!wf_try_read_file(path, &content)) fail_to_read(path);
  return content;
}

// Text that is not valid UTF-16 after all is left as it is.
static void from_utf16(wf_buffer *text, const char *encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if ((intptr_t)converter == -1) wf_die(WF_EXIT_BAD_INPUT, "the text is UTF-16; save it as UTF-8");
  wf_buffer result = {0};
  size_t left = text->size, room = 2 * text->size;
  char *from = text->data, *to = wf_buffer_extend(&result, room);
  if (iconv(converter, &from, &left, &to, &room) != SIZE_MAX) {
    text->size = 0;
    wf_buffer_add(text, (wf_span){result.data, result.size - room});
  }
  (void)iconv_close(converter);
  wf_buffer_free(&result);
}

// NULL for text that is not UTF-16.
static const char *utf16_encoding(wf_span text) {
  const char *at = text.data;
  if (wf_span_starts(text, "\xff\xfe") || (text.size >= 4 && at[0] && !at[1] && at[2] && !at[3]))
    return "UTF-16LE";
  if (wf_span_starts(text, "\xfe\xff") || (text.size >= 4 && !at[0] && at[1] && !at[2] && at[3]))
    return "UTF-16BE";
  return NULL;
}

void wf_normalize_text(wf_buffer *text) {
  const char *encoding = utf16_encoding(wf_buffer_span(text));
  if (encoding) from_utf16(text, encoding);
  size_t from = wf_span_starts(wf_buffer_span(text), BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0, to = 0;
  if (!from && !wf_span_find(wf_buffer_span(text), "\r")) return;
  for (; from < text->size; from++) {
    bool is_return = text->data[from] == '\r';
    if (!is_return || text->data[from + 1] != '\n')
      text->data[to++] = (char)(is_return ? '\n' : text->data[from]);
  }
  text->data[text->size = to] = 0;
}

wf_input wf_open_input(const char *path) {
  struct stat status;
  bool is_mappable = strcmp(path, "-") != 0 && !stat(path, &status) && S_ISREG(status.st_mode) &&
                     (size_t)status.st_size <= MOST_FILE_BYTES;
  int descriptor = is_mappable ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  void *memory =
      descriptor < 0 ? MAP_FAILED : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (descriptor >= 0) (void)close(descriptor);
  wf_input input = {0};
  if (memory == MAP_FAILED)
    input.copy = wf_read_file(path), input.bytes = wf_buffer_span(&input.copy);
  else
    input.bytes = input.mapping = (wf_span){memory, (size_t)status.st_size};
  return input;
}

wf_buffer *wf_copy_input(wf_input *input) {
  if (!input->copy.data) wf_buffer_add(&input->copy, input->bytes);
  return &input->copy;
}

void wf_normalize_input(wf_input *input) {
  if (!utf16_encoding(input->bytes) && !wf_span_starts(input->bytes, BYTE_ORDER_MARK) &&
      !wf_span_find(input->bytes, "\r"))
    return;
  wf_normalize_text(wf_copy_input(input));
  input->bytes = wf_buffer_span(&input->copy);
}

void wf_close_input(wf_input *input) {
  if (input->mapping.size) (void)munmap((void *)input->mapping.data, input->mapping.size);
  wf_buffer_free(&input->copy);
  *input = (wf_input){0};
}

// The length of a path up to and with its last slash.
static int folder_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (int)(slash + 1 - path) : 0;
}

// `replaced` is the file whose permissions the new one takes, or NULL.
static bool fill(int descriptor, wf_span bytes, const struct stat *replaced) {
  return (!replaced || !fchmod(descriptor, replaced->st_mode & ACCESSPERMS) || errno == EPERM ||
          errno == ENOTSUP) && // as on a file system that has no permissions
         wf_write_descriptor(descriptor, bytes);
}

static bool write_named(const char *path, wf_span bytes, const struct stat *replaced) {
  int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  return descriptor >= 0 && fill(descriptor, bytes, replaced) && !close(descriptor);
}

// The file gets its name only once it is whole, so not even SIGKILL leaves part of one. Not every file
// system can do this.
static bool write_unnamed(const char *path, wf_span bytes, const struct stat *replaced) {
  char *folder = wf_text("%.*s.", folder_length(path), path), name[40];
  int descriptor = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
  free(folder);
  if (descriptor < 0) return false;
  (void)snprintf(name, sizeof name, "/proc/self/fd/%d", descriptor);
  bool good = fill(descriptor, bytes, replaced) && !linkat(AT_FDCWD, name, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
  return !close(descriptor) && good;
}

void wf_write_in(const char *folder, const char *name, wf_span bytes) {
  char *path = wf_text("%s/%s", folder, name);
  wf_write_file(path, bytes);
  free(path);
}

bool wf_try_read_in(const char *folder, const char *name, wf_buffer *out) {
  char *path = wf_text("%s/%s", folder, name);
  bool good = wf_try_read_file(path, out);
  if (!good && errno != ENOENT) fail_to_read(path);
  free(path);
  return good;
}

// The file that a path leads to through symbolic links, even if it does not exist yet. The caller frees it.
static char *follow_links(const char *path) {
  char *final = wf_text("%s", path), target[PATH_MAX];
  ssize_t length = 0;
  for (int links = 0; (length = readlink(final, target, sizeof target)) > 0; links++) {
    if (links == MAXSYMLINKS) wf_die(WF_EXIT_CANNOT_RUN, "cannot write %s: %s", path, strerror(ELOOP));
    char *next = wf_text("%.*s%.*s", *target == '/' ? 0 : folder_length(final), final, (int)length, target);
    free(final), final = next;
  }
  return final;
}

void wf_write_file(const char *path, wf_span bytes) {
  if (!strcmp(path, "-")) {
    wf_output(bytes);
    return;
  }
  struct stat status;
  const struct stat *replaced = stat(path, &status) ? NULL : &status;
  if (replaced && !S_ISREG(status.st_mode)) { // a device or a pipe cannot be replaced
    if (!write_named(path, bytes, NULL))
      wf_die(WF_EXIT_CANNOT_RUN, "cannot write %s: %s", path, strerror(errno));
    return;
  }
  char *final = follow_links(path),
       *draft = wf_text("%.*s" DRAFT("%d"), folder_length(final), final, (int)getpid());
  if (!(write_unnamed(draft, bytes, replaced) || write_named(draft, bytes, replaced)) ||
      rename(draft, final)) {
    int cause = errno;
    (void)unlink(draft);
    wf_die(WF_EXIT_CANNOT_RUN, "cannot write %s: %s", path, strerror(cause));
  }
  free(draft);
  free(final);
}

static void check_output(bool good) {
  if (!good) wf_die(WF_EXIT_CANNOT_RUN, "cannot write to standard output: %s", strerror(errno));
}

void wf_output(wf_span bytes) { check_output(!bytes.size || fwrite(bytes.data, bytes.size, 1, stdout) == 1); }

void wf_flush(void) { check_output(!fflush(stdout) && !ferror(stdout)); }

bool wf_is_folder(const char *path) {
  struct stat status;
  return !stat(path, &status) && S_ISDIR(status.st_mode);
}

bool wf_exists(const char *path) { return !access(path, F_OK); }

void wf_make_folder(const char *path) {
  char *partial = wf_text("%s/", path);
  for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = 0;
    int cause = mkdir(partial, 0777) ? errno : 0;
    if (!wf_is_folder(partial))
      wf_die(WF_EXIT_CANNOT_RUN, "cannot make the folder %s: %s", partial,
             strerror(cause == EEXIST ? ENOTDIR : cause));
    *slash = '/';
  }
  free(partial);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

void wf_remove_tree(const char *path) {
  if (nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) && errno != ENOENT)
    wf_die(WF_EXIT_CANNOT_RUN, "cannot remove %s: %s", path, strerror(errno));
}

static char *open_draft;

static void drop_draft(void) {
  if (open_draft) (void)nftw(open_draft, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
  free(open_draft);
  open_draft = NULL;
}

const char *wf_start_draft(const char *place) {
  static bool drops_at_exit;
  if (!drops_at_exit) drops_at_exit = !atexit(drop_draft);
  wf_make_folder(open_draft = wf_text("%s/" DRAFT("%d"), place, (int)getpid()));
  return open_draft;
}

void wf_finish_draft(const char *path) {
  int cause = rename(open_draft, path) ? errno : 0;
  if (!wf_is_folder(path)) wf_die(WF_EXIT_CANNOT_RUN, "cannot write %s: %s", path, strerror(cause));
  drop_draft();
}

static int is_draft(const struct dirent *entry) { return !fnmatch(DRAFT("*"), entry->d_name, 0); }

// The draft of a file is left alone: it may belong to a command that takes no lock.
static void remove_drafts(const char *folder) {
  struct dirent **entries = NULL;
  for (int i = scandir(folder, &entries, is_draft, NULL); i-- > 0; free(entries[i])) {
    char *path = wf_text("%s/%s", folder, entries[i]->d_name);
    if (wf_is_folder(path)) wf_remove_tree(path);
    free(path);
  }
  free(entries);
}

static int is_visible(const struct dirent *entry) { return entry->d_name[0] != '.'; }

typedef struct folder_chain {
  dev_t device;
  ino_t number;
  const struct folder_chain *outer;
} folder_chain;

static void walk(const char *path, const folder_chain *outer, void (*visit)(void *context, const char *file),
                 void *context) {
  struct stat status;
  if (stat(path, &status) || !S_ISDIR(status.st_mode)) {
    visit(context, path);
    return;
  }
  for (const folder_chain *each = outer; each; each = each->outer)
    if (each->device == status.st_dev && each->number == status.st_ino)
      return; // a link to a folder that is being read
  struct dirent **entries = NULL;
  int count = scandir(path, &entries, is_visible, alphasort);
  if (count < 0) wf_die(WF_EXIT_BAD_INPUT, "cannot read the folder %s: %s", path, strerror(errno));
  for (int i = 0; i < count; i++) {
    char *child = wf_text("%s/%s", path, entries[i]->d_name);
    walk(child, &(folder_chain){status.st_dev, status.st_ino, outer}, visit, context);
    free(child);
    free(entries[i]);
  }
  free(entries);
}

void wf_each_file(const char *path, void (*visit)(void *context, const char *file), void *context) {
  walk(path, NULL, visit, context);
}

bool wf_is_same_file(const char *input, const char *output) {
  struct stat first, second;
  return !(strcmp(input, "-") ? stat(input, &first) : fstat(STDIN_FILENO, &first)) &&
         strcmp(output, "-") != 0 && !stat(output, &second) && S_ISREG(first.st_mode) &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

// The lock goes with the process, however that ends.
void wf_lock_folder(const char *folder) {
  wf_make_folder(folder);
  int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor >= 0 && !flock(descriptor, LOCK_EX | LOCK_NB))
    remove_drafts(folder);
  else if (errno == EWOULDBLOCK)
    wf_die(WF_EXIT_BAD_INPUT, "another run is using %s; choose another folder with --out", folder);
}

// An installed program has its parts in a folder of their own, and one that is only built has them beside it.
char *wf_program_path(const char *name) {
  char *own = realpath("/proc/self/exe", NULL);
  if (!own) wf_die(WF_EXIT_CANNOT_RUN, "cannot find this program's own path: %s", strerror(errno));
  *strrchr(own, '/') = 0;
  char *beside = wf_text("%s/data/seeds", own),
       *path = wf_text("%s/%s%s", own, wf_exists(beside) ? "" : "../libexec/wavefuzz/", name);
  free(beside);
  free(own);
  return path;
}

char *wf_part_by_descriptor(const char *name) {
  static wf_map descriptors; // from 1
  uint64_t *number = wf_map_at(&descriptors, wf_hash_text(name, 0));
  char *path = wf_program_path(name);
  if (!*number && !(*number = (uint64_t)((int64_t)open(path, O_RDONLY | O_CLOEXEC) + 1)))
    wf_die(WF_EXIT_CANNOT_RUN, "cannot read %s: %s", path, strerror(errno));
  free(path);
  return wf_text("/proc/%d/fd/%d", (int)getpid(), (int)*number - 1);
}

char *wf_data_path(const char *name) {
  char *root = wf_program_path("data");
  if (!wf_is_folder(root)) {
    free(root);
    root = wf_program_path("../../share/wavefuzz");
  }
  char *path = wf_text("%s/%s", root, name);
  free(root);
  return path;
}
