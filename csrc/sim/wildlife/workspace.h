/* What the wildlife model keeps beside its tables. None of it is state: all follows from those and the
 * scenario. */
#ifndef ES_WILDLIFE_WORKSPACE_H
#define ES_WILDLIFE_WORKSPACE_H

#include "core/bitset.h"
#include "core/grid.h"
#include "sim/formulas/formulas.h"
#include "sim/wildlife/reach.h"
#include "sim/worker.h"

/* A hash table from ids to numbers. */
typedef struct {
    ES_LIST(int32_t) entries; /* 1 + a row, or 0 */
    int shift;
} es_id_map;

enum { ES_EVERYONE, ES_LEADERS, ES_FOLLOWERS, ES_RANKS };

typedef struct {
    es_bitset rows;
    es_rows lists[ES_RANKS]; /* each is made when it is asked for */
    bool listed[ES_RANKS];
} es_species_roster;

/* Who is in which group and species. Rows rise within each list. */
typedef struct {
    int32_t known;     /* rows; any later ones are new */
    es_bitset touched; /* every member of each group that has changed since */
    bool stale;        /* whether there are any */
    es_bitset leads;
    es_rows members; /* of groups of two or more; a changed group's old list is left behind */
    es_species_roster species[ES_MAX_SPECIES];
    es_rows touched_rows;
    es_id_map map;
} es_roster;

/* The patches of one kind of forage. */
typedef struct {
    es_forage_formulas formulas;
    es_range rows;
    int32_t columns, lines, side; /* the side is in cells */
    uint64_t computed_from;       /* the version of the rasters that its cells' factors follow, or 0 */
    double factors[2];            /* of the whole world, as the patches last got them */
} es_patchwork;

/* What follows from a species' keys. */
typedef struct {
    es_habits habits;
    int32_t move_every, maturity, gestation, weaning; /* steps */
    int32_t next_birth, next_weaning;                 /* steps before which there is none */
    const es_founder *founders;
    int64_t founder_count;
    ES_LIST(double) weight_before; /* each block of cells by `where`, and then in all */
    uint64_t weighed_from;         /* likewise a version */
} es_way_of_life;

typedef struct {
    es_vec to, heading;
    int64_t crossings;
} es_move;

/* A prey that a group finds after searching for so many seconds, unless something comes between. */
typedef struct {
    uint64_t priority; /* of its group; the lowest goes first */
    double wait;
    int32_t leader, prey, hunt;
} es_encounter;

/* What one thread finds. */
typedef struct {
    es_fault fault;
    const char *reason; /* what the faulty value must be */
    ES_LIST(es_encounter) encounters;
    es_rows starved;
    char apart[64]; /* from the next thread's cache line */
} es_findings;

typedef struct {
    es_way_of_life ways[ES_MAX_SPECIES];
    es_patchwork patchworks[ES_MAX_FORAGES];
    es_roster roster;
    int32_t age_column;
    bool bodies_stale; /* since a change from outside */

    /* Within one stage. */
    es_rows chosen;
    es_claims queue;
    es_grid grid;
    ES_LIST(float) x, y;
    ES_LIST(es_move) moves;
    ES_LIST(double) asked_energies; /* by species, then by forage, then by animal */
    es_rows asked_patches;
    es_reach reach;
    es_findings findings[ES_MAX_THREADS];
} es_wildlife;

#endif
