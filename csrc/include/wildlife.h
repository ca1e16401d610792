/* What the wildlife model takes besides a config: its formulas, and single founders. */
#ifndef ECOSIM_WILDLIFE_H
#define ECOSIM_WILDLIFE_H

#include "scenario_formulas.h"

#pragma GCC visibility push(default)

enum { ES_MAX_FORAGES = 16, ES_MAX_SEASONS = 12, ES_MAX_PREY = 16, ES_MAX_MORTALITIES = 32 };
enum { ES_MAX_CANDIDATES = 1024, ES_MAX_LITTER = 100000 };
enum { ES_CROSSABLE_LAYERS = 52 }; /* a bit each, in a double */

/* What a `selection` is given about each candidate step, for ES_OP_GIVEN. */
enum {
    ES_GIVEN_X,
    ES_GIVEN_Y,
    ES_GIVEN_STEP_LENGTH,
    ES_GIVEN_COS_TURN,
    ES_GIVEN_CROSSES, /* a bit a layer */
    ES_GIVEN_CANDIDATE,
    ES_GIVEN_COUNT,
};

/* Its programs run over pairs of a group's leader and a prey. */
typedef struct {
    int32_t prey;
    float radius;
    es_program *search;
    es_program *kill; /* handling, meal */
} es_hunt;

/* Its first and last day, each as 100 times the month and the day. */
typedef struct {
    int32_t first, last;
} es_season;

/* One species' formulas. A program is NULL where the species lacks it; comments list the outputs. */
typedef struct {
    es_program *age;
    es_program *where;       /* over cells */
    es_program *immigration; /* over nothing */

    es_program *body; /* mass, need, store; each 0 if it is unset */
    bool has_mass, has_energy;
    bool body_is_fixed_in_a_step; /* it reads nothing that changes within a step */

    bool moves;
    es_program *kernel; /* shape, scale, concentration */
    es_program *selection;
    uint64_t selected_crossings, noted_crossings; /* a bit a layer: for `crosses`, and for `crossed` */

    es_program *grazing; /* a rate for each of `forages`, and then the number of its patch in each */
    int32_t forage_count, forages[ES_MAX_FORAGES];
    int32_t hunt_count;
    es_hunt hunts[ES_MAX_PREY];

    es_program *mortality; /* a rate for each of `causes`, and then their sum */
    int32_t cause_count, causes[ES_MAX_MORTALITIES];

    es_program *conception; /* the rate; or with seasons the chance, and the rate a season */
    es_program *litter;
    int32_t season_count;
    es_season seasons[ES_MAX_SEASONS];

    es_program *leaving, *joining, *settling;
} es_habits;

/* Each has the outputs capacity and growth. Their products count, so that a season need not go over cells. */
typedef struct {
    es_program *of_cells, *of_world;
} es_forage_formulas;

/* NaN, or -1 for the sex, leaves a value to the species' rule. */
typedef struct {
    float x, y;
    double age;
    int32_t sex;
    bool follows; /* it is in the group of the one before it, and stands there */
} es_founder;

/* It rises whenever a change to the wildlife model's rules changes results. */
int32_t es_wildlife_version(void);

/* These come after the layers and before es_sim_populate or a restore, and again after es_sim_reconfigure.
 * Their programs must live until they are replaced. */
es_status es_sim_set_habits(es_sim *sim, int32_t species, const es_habits *habits);
es_status es_sim_set_forage(es_sim *sim, int32_t kind, const es_forage_formulas *formulas);
/* For es_sim_populate, in place of the species' `count`. They must outlive that call. */
es_status es_sim_set_founders(es_sim *sim, int32_t species, int64_t count, const es_founder *founders);

#pragma GCC visibility pop

#endif
