"""Everyday words for rooms and amenities.

A row applies to the catalog's entry of the same name, or failing that to an entry named like one of its
phrases. A row that applies to nothing lets the desk say which thing it does not have. Plurals, and digits
for "one" to "four", are added by the lexicon.
"""

ROOMS = {
    "one bed": "single, single bed, one bedroom, king, queen, king bed, queen bed, king size, king size bed,"
    "queen size bed, one king, one queen, one king bed, one queen bed, double bed, one double bed, 1 br,"
    "one big bed, one large bed, standard",
    "two beds": "double, twin, twin bed, two bedroom, two queen, two double, two twin, two single, two king,"
    "two queen beds, two double beds, two twin beds, two single beds, two king beds, separate beds,"
    "two separate beds, double queen, 2 br",
    "single": "one bed, single bed, solo",
    "double": "double bed, one double bed, king, queen, king bed, queen bed",
    "twin": "two beds, twin bed, separate beds, two single, two single beds, two twin beds",
    "suite": "junior suite, executive suite, siute, sute, sutie",
    "triple": "three beds",
    "quad": "four beds, quadruple",
    "family room": "family suite",
    "standard": "basic room, regular room",
    "deluxe": "delux, luxury room",
    "dormitory": "dorm, dorm bed, bunk, bunk bed",
    **dict.fromkeys(("penthouse", "studio", "villa", "apartment", "cabin", "bungalow"), ""),
    "presidential suite": "",
}

AMENITIES = {
    "wifi": "wi fi, internet, wireless, wireless internet, internet access, wlan, wify, wfi, wiif, wifii",
    "parking": "car park, parking lot, parking spot, parking space, garage, park my car, park the car,"
    "park our car, place to park, somewhere to park",
    "breakfast": "breakfast included, continental breakfast, morning meal, brekkie, bfast",
    "pool": "swimming pool, swimming, swim",
    "indoor pool": "indoor swimming pool, inside pool, pool indoors, covered pool",
    "outdoor pool": "outdoor swimming pool, outside pool, pool outdoors, open air pool",
    "gym": "fitness center, fitness centre, fitness, fitness room, workout room, workout,"
    "exercise room, exercise, health club",
    "restaurant": "dining, dinner, somewhere to eat, place to eat",
    "airport shuttle": "shuttle, shuttle bus, shuttle service, airport transfer, airport pickup, airport bus,"
    "shuttle to the airport, shuttle from the airport, ride to the airport, ride from the airport",
    "spa": "wellness, wellness center, wellness centre, massage",
    "pet friendly": "pet, dog, cat, puppy, dog friendly, pets allowed, dogs allowed, pets welcome",
    "ev charging": "ev, ev charger, charger, charging, charging station, car charger, car charging,"
    "electric car, electric vehicle, electric car charging, electric vehicle charging, tesla",
    "kitchen": "kitchenette, cook, cooking, self catering",
    "laundry": "washing machine, washer, laundromat, laundry service",
    "air conditioning": "ac, a/c, aircon, air con, air conditioned, air conditioner",
    "wheelchair access": "wheelchair, accessible, wheelchair accessible, step free, disabled access",
    "hot tub": "jacuzzi, whirlpool",
    "onsen": "hot spring",
    "sea view": "ocean view, view of the sea, view of the ocean",
    "non smoking": "no smoking, smoke free, nonsmoking",
    "elevator": "a lift",
    "bar": "pub, cocktail bar",
    "tv": "television",
    "fridge": "refrigerator",
    "crib": "cot",
    "bike rental": "bike, bicycle, bike hire",
    "business center": "business centre",
    "golf": "golf course",
    "tennis": "tennis court",
    "childcare": "babysitting, kids club",
    "beach": "beach access, private beach",
    "helipad": "helicopter pad",
    **dict.fromkeys(("sauna", "balcony", "terrace", "garden", "casino", "minibar", "concierge"), ""),
    **dict.fromkeys(("room service", "bathtub", "fireplace", "microwave", "playground", "rooftop"), ""),
}
