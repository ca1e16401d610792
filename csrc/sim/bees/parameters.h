/* The numbers of the bee model. Each row is a key of a scenario. Those marked "ours" have no source. */
#ifndef ES_BEES_PARAMETERS_H
#define ES_BEES_PARAMETERS_H

#include "core/parameters.h"

typedef int32_t es_brood_days[3];

/* clang-format off */
#define ES_BEE_PARAMETERS(X) \
    X(float, time_scale, .initial = {1}, ES_POSITIVE, .high = 10000, .meaning = "speeds up everything but flight and its risks (ours)") \
    X(float, speed, .initial = {6.5}, ES_POSITIVE, .unit = "m/s", .meaning = "the speed of flight") \
    X(float, flight_cost, .initial = {0.006}, .unit = "J/m", .meaning = "the energy that a metre of flight costs") \
    X(float, flower_power, .initial = {0.2}, .meaning = "the share of the power of flight that a bee uses on flowers") \
    X(float, flight_height, .initial = {2}, .unit = "m", .meaning = "the height of flight above the ground or the water (ours)") \
    X(float, nectar_load, .initial = {50}, ES_POSITIVE, .unit = "µl", .meaning = "the nectar that fills a bee's crop") \
    X(float, pollen_load, .initial = {15}, ES_POSITIVE, .unit = "mg", .meaning = "the pollen that fills a bee's baskets") \
    X(float, sugar_energy, .initial = {5.82}, .unit = "J/µmol", .meaning = "the energy in sucrose") \
    X(float, unload_nectar, .initial = {116}, .unit = "s", .meaning = "the time that it takes to unload nectar") \
    X(float, unload_pollen, .initial = {210}, .unit = "s", .meaning = "the time that it takes to unload pollen") \
    X(float, risk, .initial = {1e-5}, .unit = "1/s", .meaning = "the death rate of bees outside the hive") \
    X(float, sight, .initial = {10}, ES_POSITIVE, .unit = "m", .meaning = "a bee notices plants this near, and each leg of its zigzag is this long (ours)") \
    X(float, zigzag, .initial = {60}, .high = 140, .unit = "degrees", .meaning = "the mean turn between two legs of a search, to alternate sides (ours)") \
    X(float, search_time, .initial = {600}, .unit = "s", .meaning = "a scout turns home after this long (ours)") \
    X(float, patience, .initial = {15}, .unit = "s", .meaning = "a bee searches this long for the next plant, and then turns home (ours)") \
    X(int32_t, most_visits, .initial = {60}, .low = 1, .high = 1e6, .meaning = "a bee turns home after this many plants (ours)") \
    X(float, constancy, .initial = {0.9}, .high = 1, .meaning = "the chance that a bee keeps to one species of plant on a trip (ours)") \
    X(float, carry_over, .initial = {0.7}, .high = 0.8, .meaning = "the share of its loose pollen that a bee keeps at each visit (ours)") \
    X(float, rest, .initial = {60}, .unit = "s", .meaning = "the mean length of a pause in the hive (ours)") \
    X(float, scouting, .initial = {0.05}, .high = 1, .meaning = "the chance that a bee with no patch scouts after a pause (ours)") \
    X(float, giving_up, .initial = {15}, .meaning = "the efficiency of a trip at which a bee gives up its patch with even odds (ours)") \
    X(bool, dancing, .initial = {true}, .meaning = "whether bees dance and recruit") \
    X(float, circuits, .initial = {1.16}, .meaning = "the circuits of a dance for each unit of the trip's efficiency") \
    X(float, most_circuits, .initial = {117}, .meaning = "the most circuits that a dance has") \
    X(float, circuit_time, .initial = {2}, .unit = "s", .meaning = "the time that one circuit of a dance takes (ours)") \
    X(float, followers, .initial = {0.05}, .meaning = "the mean number of followers that one circuit attracts") \
    X(float, recruit_success, .initial = {0.5}, .high = 1, .meaning = "the chance that a follower finds the patch") \
    X(float, pollen_scouts, .initial = {0.5}, .high = 1, .meaning = "the share of the scouts that seek pollen when there is none in store (ours)") \
    X(float, pollen_reserve, .initial = {60}, .unit = "mg", .meaning = "with this much pollen in store for each adult, no bee seeks more (ours)") \
    X(float, pollen_worth, .initial = {300}, .unit = "J", .meaning = "the energy that a full load of pollen counts as in a trip's efficiency (ours)") \
    X(float, honey_energy, .initial = {12780}, ES_POSITIVE, .unit = "J/g", .meaning = "the energy in honey") \
    X(float, upkeep, .initial = {11}, .unit = "mg/day", .meaning = "the honey that an adult eats") \
    X(float, starving_time, .initial = {86400}, ES_POSITIVE, .unit = "s", .meaning = "the mean time that an unfed adult survives (ours)") \
    X(float, worker_honey, .initial = {65.4}, ES_POSITIVE, .unit = "mg", .meaning = "the honey that it takes to raise a worker") \
    X(float, worker_pollen, .initial = {142}, ES_POSITIVE, .unit = "mg", .meaning = "the pollen that it takes to raise a worker") \
    X(es_brood_days, brood_days, .initial = {3, 6, 12}, .unit = "days", .start_only = "", .meaning = "the time that brood spends as an egg, as a larva and as a pupa") \
    X(float, laying, .initial = {0.1}, .unit = "1/day", .meaning = "the eggs that the queen lays for each adult (ours)") \
    X(float, most_eggs, .initial = {1600}, .high = 1e6, .unit = "1/day", .meaning = "the most eggs that a queen lays (ours)") \
    X(float, honey_reserve, .initial = {3}, .unit = "days", .meaning = "the queen lays only while the honey would last this long (ours)")

#define ES_PLANT_PARAMETERS(X) \
    X(float, nectar, .unset = ES_UNSET_INHERITED, .unit = "µl", .meaning = "the nectar in a full blossom") \
    X(float, concentration, .unset = ES_UNSET_INHERITED, .unit = "mol/l", .meaning = "the concentration of sucrose in the nectar") \
    X(float, pollen, .unset = ES_UNSET_INHERITED, .unit = "mg", .meaning = "the pollen in a full blossom") \
    X(float, blossoms, .unset = ES_UNSET_INHERITED, ES_POSITIVE, .meaning = "the number of blossoms on a plant") \
    X(float, probes, .unset = ES_UNSET_INHERITED, ES_POSITIVE, .meaning = "the number of blossoms that a bee empties in one visit") \
    X(float, handling, .unset = ES_UNSET_INHERITED, .unit = "s", .meaning = "the time that a bee spends on one blossom") \
    X(float, refill, .unset = ES_UNSET_INHERITED, .unit = "s", .meaning = "the time that an empty blossom takes to fill; with 0, it never runs out") \
    X(float, blossom_life, .initial = {172800}, ES_POSITIVE, .unit = "s", .meaning = "the mean time until a blossom is replaced by an unpollinated one")

#define ES_HIVE_PARAMETERS(X) \
    X(int32_t, bees, .initial = {500}, .start_only = "", .meaning = "the number of adults in each hive at the start") \
    X(float, honey, .initial = {50}, .unit = "g", .start_only = "", .meaning = "the honey in each hive at the start") \
    X(float, pollen, .initial = {10}, .unit = "g", .start_only = "", .meaning = "the pollen in each hive at the start") \
    X(int32_t, room, .initial = {20000}, .start_only = "", .meaning = "the queen lays while adults and brood together are fewer than this")

#define ES_HAZARD_PARAMETERS(X) \
    X(es_area, area, .unset = ES_UNSET_REFUSED, .form = ES_FORM_AREA, .low = -ES_MAX_PARAMETER, .unit = "m", .meaning = "the west, south, east and north edge of the hazard") \
    X(float, risk, .unset = ES_UNSET_REFUSED, .unit = "1/s", .meaning = "the added death rate of the bees within it")

typedef struct { ES_BEE_PARAMETERS(ES_PARAMETER_MEMBER) } es_bee_rules;
typedef struct { ES_PLANT_PARAMETERS(ES_PARAMETER_MEMBER) } es_plant;
typedef struct { ES_HIVE_PARAMETERS(ES_PARAMETER_MEMBER) } es_hive_kind;
typedef struct { ES_HAZARD_PARAMETERS(ES_PARAMETER_MEMBER) } es_hazard;
/* clang-format on */

#endif
