/* What a model tells the shared code: its stages, and the rules of the tables that it switches on.
 *
 * An es_model is any of the five parts that a step can have: thesis, bees, wildlife, formulas and genomes. A
 * simulation uses several. Which of them it can use follows from its es_model_kind, which is one of the two
 * models that a user knows. */
#ifndef ES_MODEL_H
#define ES_MODEL_H

#include "sim/tables.h"

/* New values for whole columns of one table. */
typedef struct {
    es_table *table;
    int32_t count;
    const int32_t *columns;
    const void *const *values;
} es_edit;

/* The values that a column will have, or NULL if the table lacks it. */
static inline const void *es_edited(const es_edit *edit, const char *name) {
    int column = es_table_find(edit->table, name);
    for (int32_t i = edit->count - 1; i >= 0; i--)
        if (edit->columns[i] == column)
            return edit->values[i];
    return column < 0 ? NULL : edit->table->columns[column].data;
}

/* Rows to add: of a kind or of -1, at walkable places or, with NULL for x and y, at random. */
typedef struct {
    int32_t kind;
    int64_t count;
    const float *x, *y;
    const bool *males; /* of animals; NULL leaves each one's sex to chance */
} es_arrivals;

/* Rows to remove, in rising order. */
typedef struct {
    int64_t count;
    const int32_t *rows;
    int32_t cause;
    bool carcass;
} es_removals;

static inline void es_remove_rows(es_table *table, const es_removals *doomed) {
    for (int64_t i = doomed->count; i > 0; i--)
        es_table_remove(table, doomed->rows[i - 1]);
}

/* The directions that a rule gives to some rising rows, until it next runs in so many seconds. */
typedef struct {
    int rule; /* from 1 */
    int32_t count;
    const int32_t *rows;
    const double *east, *north;
    float seconds;
} es_steering;

/* Fails if es_sim_write would refuse the edit. */
es_status es_check_edit(const es_sim *sim, int32_t table, const es_edit *edit);

/* How a table takes changes from outside. A check changes nothing. Any of these may be NULL. */
typedef struct {
    es_status (*check_add)(const es_sim *, const es_arrivals *);
    es_status (*add)(es_sim *, const es_arrivals *);
    es_status (*remove)(es_sim *, const es_removals *);
    /* These three are passed over if only users' columns are written, since no rule reads those. */
    es_status (*check_edit)(const es_sim *, const es_edit *);
    void (*before_edit)(es_sim *, const es_edit *);
    es_status (*after_edit)(es_sim *);
    /* NULL if only walkable ground will do. */
    bool (*can_stand)(const es_sim *, int32_t row, es_vec at);
    /* Moves the rows that a change of the ground has stranded. */
    void (*rescue)(es_sim *);
    void (*steer)(es_sim *, const es_steering *);
} es_table_rules;

typedef es_status es_stage(es_sim *);

/* Only the stages are required. */
typedef struct {
    es_model_kind only;
    bool (*is_used)(const es_config *); /* NULL for always */
    es_stage *const *stages;            /* in their order, and then NULL */
    bool fails_safely; /* a bad value ends its step early, and leaves a state that can go on */
    const es_table_rules *tables[ES_TABLES];

    /* What the bounds of single parameters cannot say. */
    es_status (*check_config)(const es_config *);
    /* Works out what follows from a new config. The tables may still be empty. */
    void (*derive)(es_sim *);
    /* Places the scenario's founders. */
    es_stage *populate;
    /* Fits the rows to a new config or a new ground. */
    es_stage *refit;
    /* Checks a restored state: whatever a step uses as an index. */
    es_status (*check_state)(const es_sim *);
    /* Follows `refit`, a restore, and any change from outside to one of the tables that it watches. */
    es_stage *rebuild_caches;
    uint32_t watched_tables; /* a bit an es_table_number */

    /* A hash of its state that is in no table; 0 if there is none. */
    uint64_t (*digest)(const es_sim *);

    /* Adds logs and samplers of its own to a recording. */
    es_status (*start_logs)(es_sim *, const es_recording *);
    /* Fills in its part of a row of the counts. */
    void (*count)(const es_sim *, int32_t row);
    void (*free)(es_sim *);
} es_model;

#endif
