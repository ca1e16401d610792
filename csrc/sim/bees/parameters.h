/* The numbers of the bee model. Each row is a key of a scenario. Those marked "ours" have no source. */
#ifndef ES_BEES_PARAMETERS_H
#define ES_BEES_PARAMETERS_H

#include "core/parameters.h"

typedef int32_t es_brood_days[3];

/* clang-format off */
#define ES_BEE_PARAMETERS(X) \
    X(float, time_scale, .initial = {1}, ES_POSITIVE, .high = 10000, .meaning = "speeds up everything but flight and its risks (ours)") \
    X(float, speed, .initial = {6.5}, ES_POSITIVE, .unit = "m/s", .meaning = "of flight") \
    X(float, flight_cost, .initial = {0.006}, .unit = "J/m", .meaning = "energy of flight") \
    X(float, flower_power, .initial = {0.2}, .meaning = "share of the power of flight that it uses on flowers") \
    X(float, flight_height, .initial = {2}, .unit = "m", .meaning = "above the ground or the water (ours)") \
    X(float, nectar_load, .initial = {50}, ES_POSITIVE, .unit = "µl", .meaning = "a full crop") \
    X(float, pollen_load, .initial = {15}, ES_POSITIVE, .unit = "mg", .meaning = "full baskets") \
    X(float, sugar_energy, .initial = {5.82}, .unit = "J/µmol", .meaning = "of sucrose") \
    X(float, unload_nectar, .initial = {116}, .unit = "s", .meaning = "time to unload it") \
    X(float, unload_pollen, .initial = {210}, .unit = "s", .meaning = "time to unload it") \
    X(float, risk, .initial = {1e-5}, .unit = "1/s", .meaning = "chance of death outside the hive") \
    X(float, sight, .initial = {10}, ES_POSITIVE, .unit = "m", .meaning = "it notices plants this near; also a leg of its zigzag (ours)") \
    X(float, zigzag, .initial = {60}, .high = 140, .unit = "degrees", .meaning = "mean turn between two legs, to alternate sides (ours)") \
    X(float, search_time, .initial = {600}, .unit = "s", .meaning = "a scout turns home after this long (ours)") \
    X(float, patience, .initial = {15}, .unit = "s", .meaning = "it searches this long for the next plant (ours)") \
    X(int32_t, most_visits, .initial = {60}, .low = 1, .high = 1e6, .meaning = "it turns home after this many plants (ours)") \
    X(float, constancy, .initial = {0.9}, .high = 1, .meaning = "chance that it keeps to one species on a trip (ours)") \
    X(float, carry_over, .initial = {0.7}, .high = 0.8, .meaning = "share of its loose pollen that it keeps at each visit (ours)") \
    X(float, rest, .initial = {60}, .unit = "s", .meaning = "mean pause in the hive (ours)") \
    X(float, scouting, .initial = {0.05}, .high = 1, .meaning = "chance that a bee with no patch scouts after a pause (ours)") \
    X(float, giving_up, .initial = {15}, .meaning = "the efficiency at which it gives up its patch after half its trips (ours)") \
    X(bool, dancing, .initial = {true}, .meaning = "whether bees dance and recruit") \
    X(float, circuits, .initial = {1.16}, .meaning = "of a dance, for each unit of efficiency") \
    X(float, most_circuits, .initial = {117}, .meaning = "of a dance") \
    X(float, circuit_time, .initial = {2}, .unit = "s", .meaning = "of one circuit (ours)") \
    X(float, followers, .initial = {0.05}, .meaning = "mean number for each circuit") \
    X(float, recruit_success, .initial = {0.5}, .high = 1, .meaning = "chance that a follower finds the patch") \
    X(float, pollen_scouts, .initial = {0.5}, .high = 1, .meaning = "share of scouts that seek pollen when there is none in store (ours)") \
    X(float, pollen_reserve, .initial = {60}, .unit = "mg", .meaning = "an adult; with this much in store, nobody seeks pollen (ours)") \
    X(float, pollen_worth, .initial = {300}, .unit = "J", .meaning = "what a full load of pollen counts as, in efficiency (ours)") \
    X(float, honey_energy, .initial = {12780}, ES_POSITIVE, .unit = "J/g", .meaning = "of honey") \
    X(float, upkeep, .initial = {11}, .unit = "mg/day", .meaning = "honey that an adult eats") \
    X(float, starving_time, .initial = {86400}, ES_POSITIVE, .unit = "s", .meaning = "mean survival of an unfed adult (ours)") \
    X(float, worker_honey, .initial = {65.4}, ES_POSITIVE, .unit = "mg", .meaning = "to raise a worker") \
    X(float, worker_pollen, .initial = {142}, ES_POSITIVE, .unit = "mg", .meaning = "to raise a worker") \
    X(es_brood_days, brood_days, .initial = {3, 6, 12}, .unit = "days", .start_only = "", .meaning = "as egg, larva and pupa") \
    X(float, laying, .initial = {0.1}, .unit = "1/day", .meaning = "eggs for each adult (ours)") \
    X(float, most_eggs, .initial = {1600}, .high = 1e6, .unit = "1/day", .meaning = "that a queen lays (ours)") \
    X(float, honey_reserve, .initial = {3}, .unit = "days", .meaning = "she lays only while the honey would last this long (ours)")

#define ES_PLANT_PARAMETERS(X) \
    X(float, nectar, .unset = ES_UNSET_INHERITED, .unit = "µl", .meaning = "in a full blossom") \
    X(float, concentration, .unset = ES_UNSET_INHERITED, .unit = "mol/l", .meaning = "of sucrose in the nectar") \
    X(float, pollen, .unset = ES_UNSET_INHERITED, .unit = "mg", .meaning = "in a full blossom") \
    X(float, blossoms, .unset = ES_UNSET_INHERITED, ES_POSITIVE, .meaning = "on a plant") \
    X(float, probes, .unset = ES_UNSET_INHERITED, ES_POSITIVE, .meaning = "blossoms that a bee empties in one visit") \
    X(float, handling, .unset = ES_UNSET_INHERITED, .unit = "s", .meaning = "of one blossom") \
    X(float, refill, .unset = ES_UNSET_INHERITED, .unit = "s", .meaning = "from empty to full; 0 never runs out") \
    X(float, blossom_life, .initial = {172800}, ES_POSITIVE, .unit = "s", .meaning = "mean time until a blossom is renewed, unpollinated")

#define ES_HIVE_PARAMETERS(X) \
    X(int32_t, bees, .initial = {500}, .start_only = "", .meaning = "adults in each at the start") \
    X(float, honey, .initial = {50}, .unit = "g", .start_only = "", .meaning = "in each at the start") \
    X(float, pollen, .initial = {10}, .unit = "g", .start_only = "", .meaning = "in each at the start") \
    X(int32_t, room, .initial = {20000}, .start_only = "", .meaning = "the queen lays while there are fewer adults and brood")

#define ES_HAZARD_PARAMETERS(X) \
    X(es_area, area, .unset = ES_UNSET_REFUSED, .form = ES_FORM_AREA, .low = -ES_MAX_PARAMETER, .unit = "m", .meaning = "west, south, east and north edge") \
    X(float, risk, .unset = ES_UNSET_REFUSED, .unit = "1/s", .meaning = "chance of death for a bee within it")

typedef struct { ES_BEE_PARAMETERS(ES_PARAMETER_MEMBER) } es_bee_rules;
typedef struct { ES_PLANT_PARAMETERS(ES_PARAMETER_MEMBER) } es_plant;
typedef struct { ES_HIVE_PARAMETERS(ES_PARAMETER_MEMBER) } es_hive_kind;
typedef struct { ES_HAZARD_PARAMETERS(ES_PARAMETER_MEMBER) } es_hazard;
/* clang-format on */

#endif
