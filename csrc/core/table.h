/* A table is a set of equally long columns. Each is declared in one line of a list such as
 *
 *     #define CARROT_COLUMNS(X) X(float, x, .unit = "m", .meaning = "east") ...
 *
 * which gives both a struct of typed pointers (ES_COLUMN_POINTER) and the declarations (ES_DECLARE). */
#ifndef ES_TABLE_H
#define ES_TABLE_H

#include "core/error.h"
#include "core/machine.h"

enum { ES_MAX_COLUMNS = 160 };

typedef struct {
    es_column_info info;
    char name[ES_NAME_BYTES];
    size_t row_bytes;
    char *data;
    void *pointer; /* where a typed copy of `data` is kept up to date, or NULL */
} es_column;

struct es_table {
    char name[ES_NAME_BYTES];
    int32_t count, capacity, column_count;
    es_column *columns;
};

typedef struct {
    es_column_info info;
    size_t pointer_offset; /* from the table, which is the first member of its struct */
} es_declaration;

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define ES_TYPE_OF(ctype) _Generic((ctype)0, \
    uint8_t: ES_U8, int32_t: ES_I32, int64_t: ES_I64, float: ES_F32, double: ES_F64)
#define ES_COLUMN_POINTER(ctype, column, ...) ctype *column;
/* Expects ES_OWNER to name the struct. */
#define ES_DECLARE(ctype, column, ...) \
    {{.name = #column, .type = ES_TYPE_OF(ctype), __VA_ARGS__}, offsetof(ES_OWNER, column)},
#define ES_END_OF_COLUMNS {{.name = NULL}, 0}
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

/* Sets up a zeroed table with those declared columns that are not optional. */
es_status es_table_init(es_table *table, const char *name, const es_declaration *declarations);
void es_table_free(es_table *table);

/* Adds a column of zeros. The name is copied; the other texts must outlive the table. */
es_status es_table_add(es_table *table, es_column_info info, void *pointer);
/* Adds an optional column, unless it is there or `width` is 0. */
es_status es_table_enable(es_table *table, const es_declaration *declarations, const char *name, int width);
/* -1 if there is none. */
int es_table_find(const es_table *table, const char *name);

/* Whether a name is in a list such as ",id,x,y,". */
bool es_is_listed(const char *list, const char *name);

/* Gives each column that a view holds a buffer of its own. Call it before any change. */
es_status es_table_unshare(es_table *table);
es_status es_table_reserve(es_table *table, int64_t rows);
/* Adds rows of each column's initial value. */
es_status es_table_append(es_table *table, int64_t rows);
/* Moves the last row into this one's place. */
void es_table_remove(es_table *table, int32_t row);
/* Row i becomes what row order[i] was. `spare` holds 8 bytes a row. */
void es_table_reorder(es_table *table, const int32_t *order, void *spare, int parts);

/* Checks values meant for a column against its declared bounds. */
es_status es_table_check(const es_table *table, int column, const void *values, int32_t rows);
/* A hash that does not depend on the order of rows or columns. */
uint64_t es_table_digest(const es_table *table);

#endif
