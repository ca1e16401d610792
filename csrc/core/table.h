/* A table is a set of equally long columns. Each is declared in one line of a list such as
 *
 *     #define CARROT_COLUMNS(X) X(float, x, .unit = "m", .meaning = "east") ...
 *
 * which gives both a struct of typed pointers (ES_TABLE_OF) and the declarations (ES_DECLARATIONS). */
#ifndef ES_TABLE_H
#define ES_TABLE_H

#include "core/error.h"
#include "core/machine.h"

enum { ES_MAX_COLUMNS = 160, ES_TABLE_NAME_BYTES = ES_NAME_BYTES + 16 };

typedef struct {
    es_column_info info;
    char name[ES_NAME_BYTES];
    size_t row_bytes;
    char *data;
    char *spare;   /* see es_table_recycle; as large as `data`, or NULL */
    void *pointer; /* where a typed copy of `data` is kept up to date, or NULL */
} es_column;

struct es_table {
    char name[ES_TABLE_NAME_BYTES];
    int32_t count, capacity, column_count;
    es_column *columns;
    const es_column_info *declarations;
    es_model_kind model; /* set before es_table_init, if the declarations differ between models */
};

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define ES_TYPE_OF(ctype) _Generic((ctype)0, \
    uint8_t: ES_U8, int32_t: ES_I32, int64_t: ES_I64, float: ES_F32, double: ES_F64)
#define ES_COLUMN_POINTER(ctype, column, ...) ctype *column;
#define ES_DECLARE(ctype, column, ...) {.name = #column, .type = ES_TYPE_OF(ctype), __VA_ARGS__},
/* A table, and after it a typed pointer to the values of each column of a list: NULL while it is off. */
#define ES_TABLE_OF(COLUMNS) struct { es_table table; COLUMNS(ES_COLUMN_POINTER) }
/* Defines the array of declarations that goes with such a struct. */
#define ES_DECLARATIONS(array, owner, COLUMNS) \
    static const es_column_info array[] = {COLUMNS(ES_DECLARE) {.name = NULL}}; \
    _Static_assert(sizeof(owner) == sizeof(es_table) + (sizeof array / sizeof *array - 1) * sizeof(void *), \
                   "the pointers must follow the table with no gaps")

/* Coded values are listed as X(CONSTANT, "label"), which gives their enum and their labels. */
#define ES_CODE(constant, label) constant,
#define ES_LABEL(constant, label) "," label
#define ES_LABELS(CODES) (&(CODES(ES_LABEL))[1])
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

static inline bool es_suits(es_model_kind only, es_model_kind model) {
    return only == ES_ANY_MODEL || only == model;
}

static inline bool es_is_optional(const es_column_info *info) {
    return info->optional || info->when || info->width_in;
}

/* Sets up the zeroed table of an ES_TABLE_OF with the columns that are not optional; or, with NULL for the
 * declarations, a table with no columns. */
es_status es_table_init(es_table *table, const char *name, const es_column_info *declarations);
void es_table_free(es_table *table);

/* Adds a column at its initial value. The name is copied; the other texts must outlive the table. */
es_status es_table_add(es_table *table, es_column_info info);
/* Switches on a declared column, unless it is on or `width` is 0. */
es_status es_table_enable(es_table *table, const char *name, int width);
/* Fails if a config needs a column whose name a user's column has. */
es_status es_table_check_fit(const es_table *table, const es_config *config);
/* Switches on the columns that a config needs. None is ever switched off. */
es_status es_table_fit(es_table *table, const es_config *config);
/* -1 if there is none. Scratch columns are never found, so their names stay free for users. */
int es_table_find(const es_table *table, const char *name);
/* Likewise among declarations; NULL if there is none. */
const es_column_info *es_find_declaration(const es_column_info *declarations, es_model_kind model,
                                          const char *name);

/* Whether a name is in a list such as ",id,x,y,". */
bool es_is_listed(const char *list, const char *name);

/* Gives each column that a view holds a buffer of its own. Call it before any change. */
es_status es_table_unshare(es_table *table);

/* Likewise, for a table that is emptied and viewed again and again. Each column then takes turns between two
 * buffers, since the first touch of new memory costs more than filling it. */
es_status es_table_recycle(es_table *table);
es_status es_table_reserve(es_table *table, int64_t rows);
/* Adds rows of each column's initial value. */
es_status es_table_append(es_table *table, int64_t rows);
/* Moves the last row into this one's place. */
void es_table_remove(es_table *table, int32_t row);
/* Likewise for some rising rows, from the last to the first. */
void es_table_remove_rows(es_table *table, const int32_t *rows, int32_t count);
/* Row i becomes what row order[i] was. `spare` holds 8 bytes a row. */
void es_table_reorder(es_table *table, const int32_t *order, void *spare, int parts);

/* Checks values meant for a column against its declared bounds. */
es_status es_table_check(const es_table *table, int column, const void *values, int32_t rows);
/* A hash that does not depend on the order of rows or columns. A declared column that is not in the list
 * `always` counts only in rows where it has left its initial value. */
uint64_t es_table_digest(const es_table *table, const char *always);

#endif
