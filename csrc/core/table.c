#include "core/table.h"

#include "core/buffer.h"
#include "core/random.h"
#include "core/values.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const size_t TYPE_BYTES[] = {
    [ES_U8] = 1, [ES_I32] = 4, [ES_I64] = 8, [ES_F32] = 4, [ES_F64] = 8, [ES_BOOL] = 1};

static void set_data(es_column *column, char *data) {
    column->data = data;
    if (column->pointer)
        memcpy(column->pointer, &data, sizeof data);
}

static es_status move_column(const es_table *table, es_column *column, int32_t capacity) {
    char *data = es_buffer_create((size_t)capacity * column->row_bytes);
    if (data == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for %d rows of %s", capacity, table->name);
    if (column->data)
        memcpy(data, column->data, (size_t)table->count * column->row_bytes);
    es_buffer_release(column->data);
    es_buffer_release(column->spare);
    column->spare = NULL;
    set_data(column, data);
    return ES_OK;
}

static void fill_with_initial(const es_column *column, char *data, int64_t rows) {
    memset(data, 0, rows * column->row_bytes);
    for (int64_t i = 0; column->info.initial != 0 && i < rows * column->info.width; i++)
        es_set_value(column->info.type, data, i, column->info.initial);
}

static es_status add_column(es_table *table, es_column_info info, void *pointer) {
    if (table->column_count == ES_MAX_COLUMNS)
        return es_fail(ES_ERROR_VALUE, "%s can have %d columns at most", table->name, ES_MAX_COLUMNS);
    if (strlen(info.name) >= ES_NAME_BYTES)
        return es_fail(ES_ERROR_VALUE, "the name '%s' is longer than %d bytes", info.name, ES_NAME_BYTES - 1);
    if (!info.scratch && es_table_find(table, info.name) >= 0)
        return es_fail(ES_ERROR_VALUE, "%s already has a column '%s'", table->name, info.name);
    es_column *column = &table->columns[table->column_count];
    info.width = es_max_int(info.width, 1);
    *column = (es_column){.info = info, .row_bytes = TYPE_BYTES[info.type] * info.width, .pointer = pointer};
    (void)snprintf(column->name, sizeof column->name, "%s", info.name);
    column->info.name = column->name;
    ES_TRY(move_column(table, column, table->capacity));
    fill_with_initial(column, column->data, table->count);
    table->column_count++;
    return ES_OK;
}

es_status es_table_add(es_table *table, es_column_info info) {
    return add_column(table, info, NULL);
}

static es_status add_declared(es_table *table, const es_column_info *declaration, int width) {
    es_column_info info = *declaration;
    info.width = width;
    return add_column(table, info,
                      (char *)(table + 1) + (declaration - table->declarations) * sizeof(void *));
}

es_status es_table_init(es_table *table, const char *name, const es_column_info *declarations) {
    (void)snprintf(table->name, sizeof table->name, "%s", name);
    table->declarations = declarations;
    table->columns = calloc(ES_MAX_COLUMNS, sizeof *table->columns);
    if (table->columns == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for the table %s", name);
    for (const es_column_info *d = declarations; d && d->name; d++)
        if (!es_is_optional(d) && es_suits(d->only, table->model))
            ES_TRY(add_declared(table, d, d->width));
    return ES_OK;
}

const es_column_info *es_find_declaration(const es_column_info *declarations, es_model_kind model,
                                          const char *name) {
    for (const es_column_info *d = declarations; d && d->name; d++)
        if (!d->scratch && es_suits(d->only, model) && strcmp(d->name, name) == 0)
            return d;
    return NULL;
}

static bool is_on(const es_table *table, const es_column_info *declaration) {
    void *data;
    memcpy(&data, (const char *)(table + 1) + (declaration - table->declarations) * sizeof data, sizeof data);
    return data != NULL;
}

es_status es_table_enable(es_table *table, const char *name, int width) {
    const es_column_info *declaration = es_find_declaration(table->declarations, table->model, name);
    if (declaration == NULL)
        return es_fail(ES_ERROR_VALUE, "%s can have no column '%s'", table->name, name);
    return width == 0 || is_on(table, declaration) ? ES_OK : add_declared(table, declaration, width);
}

/* 0 if the config has no need of it, or it is on already. */
static int32_t missing_width(const es_table *table, const es_column_info *d, const es_config *config) {
    if (is_on(table, d) || !es_suits(d->only, table->model))
        return 0;
    return d->width_in ? d->width_in(config) : d->when && d->when(config) ? es_max_int(d->width, 1) : 0;
}

es_status es_table_check_fit(const es_table *table, const es_config *config) {
    for (const es_column_info *d = table->declarations; d->name; d++)
        if (missing_width(table, d, config) > 0 && es_table_find(table, d->name) >= 0)
            return es_fail(ES_ERROR_VALUE, "columns.%s: the change needs a built-in column of that name",
                           d->name);
    return ES_OK;
}

es_status es_table_fit(es_table *table, const es_config *config) {
    for (const es_column_info *d = table->declarations; d->name; d++)
        if (missing_width(table, d, config) > 0)
            ES_TRY(add_declared(table, d, missing_width(table, d, config)));
    return ES_OK;
}

void es_table_free(es_table *table) {
    for (int c = 0; c < table->column_count; c++) {
        es_buffer_release(table->columns[c].data);
        es_buffer_release(table->columns[c].spare);
    }
    free(table->columns);
    *table = (es_table){0};
}

int es_table_find(const es_table *table, const char *name) {
    for (int c = 0; c < table->column_count; c++)
        if (!table->columns[c].info.scratch && strcmp(table->columns[c].name, name) == 0)
            return c;
    return -1;
}

bool es_is_listed(const char *list, const char *name) {
    char entry[ES_NAME_BYTES + 2];
    (void)snprintf(entry, sizeof entry, ",%s,", name);
    return strstr(list, entry) != NULL;
}

es_status es_table_unshare(es_table *table) {
    for (int c = 0; c < table->column_count; c++)
        if (es_buffer_shared(table->columns[c].data))
            ES_TRY(move_column(table, &table->columns[c], table->capacity));
    return ES_OK;
}

static es_status recycle_column(const es_table *table, es_column *column) {
    char *viewed = column->data;
    if (column->spare && !es_buffer_shared(column->spare)) {
        memcpy(column->spare, viewed, (size_t)table->count * column->row_bytes);
        set_data(column, column->spare);
        column->spare = viewed;
        return ES_OK;
    }
    es_buffer_retain(viewed);
    es_status status = move_column(table, column, table->capacity);
    if (status == ES_OK)
        column->spare = viewed;
    else
        es_buffer_release(viewed);
    return status;
}

es_status es_table_recycle(es_table *table) {
    for (int c = 0; c < table->column_count; c++)
        if (es_buffer_shared(table->columns[c].data))
            ES_TRY(recycle_column(table, &table->columns[c]));
    return ES_OK;
}

es_status es_table_reserve(es_table *table, int64_t rows) {
    if (rows <= table->capacity)
        return ES_OK;
    if (rows > ES_MAX_ROWS)
        return es_fail(ES_ERROR_LIMIT, "%s can have %d rows at most", table->name, ES_MAX_ROWS);
    int32_t capacity = (int32_t)(rows + rows / 2 + 64);
    for (int c = 0; c < table->column_count; c++)
        ES_TRY(move_column(table, &table->columns[c], capacity));
    table->capacity = capacity;
    return ES_OK;
}

/* Constant sizes let the compiler replace each call with one move. */
ES_INLINE void copy_value(char *to, const char *from, size_t bytes) {
    if (bytes == 4)
        memmove(to, from, 4);
    else if (bytes == 1)
        *to = *from;
    else if (bytes == 8)
        memmove(to, from, 8);
    else
        memmove(to, from, bytes);
}

es_status es_table_append(es_table *table, int64_t rows) {
    ES_TRY(es_table_reserve(table, table->count + rows));
    for (int c = 0; c < table->column_count; c++) {
        const es_column *column = &table->columns[c];
        fill_with_initial(column, column->data + table->count * column->row_bytes, rows);
    }
    table->count += (int32_t)rows;
    return ES_OK;
}

ES_INLINE void fill_gaps(char *data, size_t bytes, int32_t end, const int32_t *rows, int32_t count) {
    while (count--)
        copy_value(data + rows[count] * bytes, data + --end * bytes, bytes);
}

/* A column at a time, so that each stays in the cache. */
void es_table_remove_rows(es_table *table, const int32_t *rows, int32_t count) {
    for (int c = 0; count && c < table->column_count; c++) {
        const es_column *column = &table->columns[c];
        if (column->row_bytes == 4)
            fill_gaps(column->data, 4, table->count, rows, count);
        else if (column->row_bytes == 8)
            fill_gaps(column->data, 8, table->count, rows, count);
        else if (column->row_bytes == 1)
            fill_gaps(column->data, 1, table->count, rows, count);
        else
            fill_gaps(column->data, column->row_bytes, table->count, rows, count);
    }
    table->count -= count;
}

void es_table_remove(es_table *table, int32_t row) {
    es_table_remove_rows(table, &row, 1);
}

/* Up to 8 bytes of every row of one column. */
typedef struct {
    char *data, *spare;
    size_t row_bytes, bytes;
    const int32_t *order;
    int32_t count;
} slice;

static void gather_slice(void *context, int part, int parts) {
    const slice s = *(slice *)context;
    es_range rows = es_share(s.count, part, parts);
    for (int32_t row = rows.begin; row < rows.end; row++)
        copy_value(s.spare + row * s.bytes, s.data + s.order[row] * s.row_bytes, s.bytes);
}

static void return_slice(void *context, int part, int parts) {
    const slice s = *(slice *)context;
    es_range rows = es_share(s.count, part, parts);
    if (s.bytes == s.row_bytes)
        memcpy(s.data + rows.begin * s.bytes, s.spare + rows.begin * s.bytes,
               (rows.end - rows.begin) * s.bytes);
    else
        for (int32_t row = rows.begin; row < rows.end; row++)
            copy_value(s.data + row * s.row_bytes, s.spare + row * s.bytes, s.bytes);
}

void es_table_reorder(es_table *table, const int32_t *order, void *spare, int parts) {
    for (int c = 0; c < table->column_count; c++) {
        const es_column *column = &table->columns[c];
        for (size_t done = 0; done < column->row_bytes; done += 8) {
            size_t bytes = column->row_bytes - done < 8 ? column->row_bytes - done : 8;
            slice s = {column->data + done, spare, column->row_bytes, bytes, order, table->count};
            es_parallel(parts, gather_slice, &s);
            es_parallel(parts, return_slice, &s);
        }
    }
}

es_status es_table_check(const es_table *table, int column, const void *values, int32_t rows) {
    const es_column_info *info = &table->columns[column].info;
    double high = info->high != 0 ? info->high : FLT_MAX;
    for (size_t i = 0; i < (size_t)rows * info->width; i++) {
        double value = es_value_at(info->type, values, i);
        if (!(value >= info->low && value <= high) && !(info->nullable && isnan(value)))
            return es_fail(ES_ERROR_VALUE, "%s.%s: row %zu holds %g, but must be from %g to %g", table->name,
                           info->name, i / info->width, value, info->low, high);
    }
    return ES_OK;
}

static uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t count) {
    for (size_t done = 0; done < count; done += 8) {
        uint64_t word = 0;
        copy_value((char *)&word, bytes + done, count - done < 8 ? count - done : 8);
        hash = es_key(hash, word);
    }
    return hash;
}

static bool is_initial(const es_column *column, int32_t row) {
    for (int32_t i = 0; i < column->info.width; i++) {
        double value = es_value_at(column->info.type, column->data + row * column->row_bytes, i);
        double initial = column->info.type == ES_F32 ? (float)column->info.initial : column->info.initial;
        if (value != initial && !(isnan(value) && isnan(initial)))
            return false;
    }
    return true;
}

static void hash_column(const es_column *column, bool always, int32_t first, int32_t rows, uint64_t *hashes) {
    uint64_t key = hash_bytes(0, column->name, strlen(column->name));
    for (int32_t i = 0; i < rows; i++)
        if (always || !is_initial(column, first + i))
            hashes[i] += hash_bytes(key, column->data + (first + i) * column->row_bytes, column->row_bytes);
}

uint64_t es_table_digest(const es_table *table, const char *always) {
    enum { BATCH = 512 };
    uint64_t digest = 0;
    for (int32_t first = 0; first < table->count; first += BATCH) {
        uint64_t hashes[BATCH] = {0};
        int32_t rows = es_min_int(BATCH, table->count - first);
        for (const es_column *column = table->columns; column < table->columns + table->column_count;
             column++)
            if (!column->info.scratch)
                hash_column(column, !column->pointer || es_is_listed(always, column->name), first, rows,
                            hashes);
        for (int32_t i = 0; i < rows; i++)
            digest += es_mix(hashes[i]);
    }
    return digest;
}

const char *es_table_name(const es_table *table) {
    return table->name;
}

int64_t es_table_rows(const es_table *table) {
    return table->count;
}

int32_t es_table_columns(const es_table *table) {
    return table->column_count;
}

const es_column_info *es_table_column(const es_table *table, int32_t column) {
    return column >= 0 && column < table->column_count ? &table->columns[column].info : NULL;
}

void *es_table_view(const es_table *table, int32_t column) {
    return es_table_column(table, column) ? es_buffer_retain(table->columns[column].data) : NULL;
}

void es_view_release(void *view) {
    es_buffer_release(view);
}
