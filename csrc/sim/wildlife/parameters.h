/* The numbers of the wildlife model that are no formulas. Each row is a key of a scenario. */
#ifndef ES_WILDLIFE_PARAMETERS_H
#define ES_WILDLIFE_PARAMETERS_H

#include "core/parameters.h"
#include "wildlife.h"

/* clang-format off */
#define ES_LONG_TIME .unit = "s", .high = 1e12

#define ES_FORAGE_PARAMETERS(X) \
    X(float, patch_size, .initial = {1000}, ES_POSITIVE, .unit = "m", .start_only = "", .meaning = "forage is kept in squares of whole cells, about this wide") \
    X(double, residue, .initial = {0.05}, ES_POSITIVE, .high = 1, .meaning = "the share of a patch's capacity that cannot be grazed")

#define ES_WILD_SPECIES_PARAMETERS(X) \
    X(int64_t, count, .start_only = "use `spawn` or `kill`", .meaning = "the number of animals at the start")

#define ES_MOVEMENT_PARAMETERS(X) \
    X(int32_t, kind, .labels = "steps,resource", .high = 1, .meaning = "step selection (\"steps\"), or the local Gibbs rule (\"resource\")") \
    X(double, interval, .unset = ES_UNSET_NO_LIMIT, ES_POSITIVE, ES_LONG_TIME, .meaning = "the time between two moves, which is a multiple of dt; unset, dt") \
    X(int32_t, candidates, .initial = {32}, .low = 1, .high = ES_MAX_CANDIDATES, .meaning = "the number of places among which a group chooses") \
    X(float, radius, .unset = ES_UNSET_NO_LIMIT, ES_POSITIVE, .unit = "m", .meaning = "with the kind \"resource\", the longest that each of a move's two legs can be") \
    X(bool, swims, .meaning = "whether it can cross water, and stay on it")

#define ES_BREEDING_PARAMETERS(X) \
    X(double, maturity, ES_LONG_TIME, .meaning = "the age from which it is mature") \
    X(float, radius, .unset = ES_UNSET_NO_LIMIT, .unit = "m", .meaning = "a mature male must be this near to a female; unset, he must be in her group. It has no effect with `groups.breeders = \"pair\"`") \
    X(double, gestation, ES_LONG_TIME, .meaning = "the time from conception to birth") \
    X(int32_t, litter_spread, .labels = "rounded,poisson", .high = 1, .meaning = "\"rounded\": a fraction of `litter` is the chance of one more; or \"poisson\"") \
    X(double, weaning, .initial = {365.25 * 86400}, ES_LONG_TIME, .meaning = "the age until which the young go with their mother")

#define ES_GROUP_PARAMETERS(X) \
    X(int32_t, start_size, .initial = {1}, .low = 1, .meaning = "animals that are added at one time come in groups of this size") \
    X(int32_t, breeders, .labels = "all,pair", .high = 1, .meaning = "\"all\" mature members breed, or only one \"pair\"") \
    X(float, radius, .unset = ES_UNSET_NO_LIMIT, .unit = "m", .meaning = "a loner joins only a group within this distance") \
    X(double, max_size, .unset = ES_UNSET_NO_LIMIT, .low = 1, .meaning = "a larger group splits in two; unset, none does") \
    X(float, spacing, .unit = "m", .meaning = "a group cannot settle this near another's home")

enum { ES_BY_STEPS, ES_BY_RESOURCE };
enum { ES_ROUNDED_LITTER, ES_POISSON_LITTER };
enum { ES_ALL_BREED, ES_PAIR_BREEDS };

typedef struct { ES_FORAGE_PARAMETERS(ES_PARAMETER_MEMBER) } es_forage_kind;
typedef struct { ES_MOVEMENT_PARAMETERS(ES_PARAMETER_MEMBER) } es_movement;
typedef struct { ES_BREEDING_PARAMETERS(ES_PARAMETER_MEMBER) } es_breeding;
typedef struct { ES_GROUP_PARAMETERS(ES_PARAMETER_MEMBER) } es_grouping;
/* clang-format on */

typedef struct {
    ES_WILD_SPECIES_PARAMETERS(ES_PARAMETER_MEMBER)
    es_movement movement;
    es_breeding breeding;
    es_grouping groups;
} es_wild_species;

#endif
