"""Cases of the kinds that entailment tools are known to get wrong. Model-written, model-labelled.

Nothing is fitted on them. A line is a text; the lines under it are hypotheses, marked + (entailed),
- (contradicted) or ? (anything but entailed).
"""

import json
import random

SHORT = {
    "quantity": """
The parcel weighs 1.5 kg.
+ The parcel weighs 1,500 grams.
- The parcel weighs 15 kg.
? The parcel weighs 150 grams.
+ The parcel weighs more than one kilogram.
The school has 260 pupils.
? The school has at least 280 pupils.
+ The school has at least 250 pupils.
+ The school has fewer than 300 pupils.
+ The school has two hundred and sixty pupils.
+ The school has between 200 and 300 pupils.
? The school has between 300 and 400 pupils.
The film runs for two hours.
+ The film runs for 120 minutes.
- The film runs for 90 minutes.
+ The film is longer than 100 minutes.
The charity raised £3.4m in the appeal.
+ The charity raised £3,400,000 in the appeal.
- The charity raised £34 million in the appeal.
+ The charity raised over £3 million.
? The charity raised more than £4 million.
? The charity raised $3.4m in the appeal.
Unemployment fell to 4.5%.
+ Unemployment fell to 4.5 percent.
- Unemployment fell to 5.4%.
+ Unemployment fell below 5%.
More than 500 people signed the petition.
+ At least 400 people signed the petition.
? More than 600 people signed the petition.
- Fewer than 300 people signed the petition.
? Exactly 700 people signed the petition.
The hall seats 1200 and has 300 lamps.
+ The hall seats more than 1000.
? The hall seats at least 1250.
The club has 260 members and 400 lockers.
? The club has at least 280 members.
The tank holds 750 ml.
+ The tank holds 0.75 litres.
- The tank holds 7.5 litres.
+ The tank holds less than a litre.
The bakery sold three dozen loaves and 50 rolls.
+ The bakery sold 36 loaves.
? The bakery sold 50 loaves.
+ The bakery sold more than 40 rolls.
? The bakery sold more than 40 loaves.
Twelve thousand five hundred fans attended the match.
+ 12,500 fans attended the match.
? 125,000 fans attended the match.
? Over 13,000 fans attended the match.
Half of the members voted.
+ 50% of the members voted.
? 75% of the members voted.
The tower is 320 m tall.
+ The tower is 0.32 km tall.
? The tower is 230 m tall.
+ The tower is no more than 350 metres tall.
Orders over $50 ship free.
? Orders over $20 ship free.
The price rose from $10 to $20.
? The price rose from $20 to $10.
The home side won 2-1.
? The home side won 3-1.
The lease lasts 18 months.
+ The lease lasts one and a half years.
? The lease lasts two years.
The freezer is kept at -18 °C.
? The freezer is kept at 18 °C.
The town has 2.3 million residents.
+ The town has 2,300,000 residents.
? The town has 23 million residents.
? The town has 230,000 residents.
""",
    "date": """
The treaty was signed on 12 July 2008.
+ The treaty was signed on 2008-07-12.
- The treaty was signed on 2008-12-07.
+ The treaty was signed on July 12, 2008.
- The treaty was signed on 21 July 2008.
+ The treaty was signed in July 2008.
- The treaty was signed in June 2008.
+ The treaty was signed before 2010.
- The treaty was signed before 2005.
+ The treaty was signed after 2001.
- The treaty was signed after 2009.
+ The treaty was signed in the 2000s.
The museum was founded in 1962.
+ The museum was founded in the 1960s.
- The museum was founded in the 1970s.
? The museum was founded on 4 May 1962.
+ The museum was founded in the 20th century.
+ The museum was founded between 1950 and 1970.
The order shipped on 2021-11-05.
+ The order shipped on 5 November 2021.
- The order shipped on 11 May 2021.
+ The order shipped before December 2021.
The shop closes at 6 pm.
+ The shop closes at 18:00.
- The shop closes at 8 pm.
+ The shop closes after 5 pm.
Mira was born in 1971 and moved to Oslo in 1995.
+ Mira moved to Oslo after 1990.
? Mira was born after 1990.
? Mira was born in 1995.
""",
    "negation": """
The policy does not apply to contractors.
- The policy applies to contractors.
+ Contractors are not covered by the policy.
The pilot refused to land the plane.
? The pilot landed the plane willingly.
The tenant forgot to lock the door.
- The tenant locked the door.
+ The tenant did not lock the door.
The crew managed to repair the mast.
+ The crew repaired the mast.
The airline hopes to open a route to Lima.
? The airline opened a route to Lima.
The mayor plans to resign.
? The mayor resigned.
The board is thinking about selling the factory.
? The board sold the factory.
The senator denied taking the money.
? The senator took the money.
The rover failed to reach the crater.
- The rover reached the crater.
+ The rover did not reach the crater.
Nobody was injured in the fire.
- Somebody was injured in the fire.
The drug may cause drowsiness.
? The drug always causes drowsiness.
The storm prevented the ferry from sailing.
- The ferry sailed.
+ The ferry did not sail.
The union threatened to strike.
? The union went on strike.
The team tried to recover the data.
? The team recovered the data.
The hotel never charges for parking.
- The hotel charges for parking.
The company is expected to announce layoffs.
? The company announced layoffs.
He allegedly stole the painting.
? He stole the painting.
The council proposed building a bridge.
? The council built a bridge.
The witness was unable to identify the driver.
- The witness identified the driver.
""",
    "direction": """
A sparrow is sitting on the fence.
+ A bird is sitting on the fence.
A bird is sitting on the fence.
? A sparrow is sitting on the fence.
She bought some tulips.
+ She bought some flowers.
She bought some flowers.
? She bought some tulips.
A vehicle blocked the road.
? A truck blocked the road.
A truck blocked the road.
+ A vehicle blocked the road.
He plays an instrument.
? He plays the cello.
Halden sued Corvex last year.
? Corvex sued Halden last year.
+ Corvex was sued by Halden.
? Halden was sued by Corvex.
The cat chased the dog.
? The dog chased the cat.
+ The dog was chased by the cat.
Brightmoor was acquired by Ostrava Holdings.
+ Ostrava Holdings acquired Brightmoor.
? Brightmoor acquired Ostrava Holdings.
Lena lent Omar a bicycle.
? Omar lent Lena a bicycle.
Rovers beat United in the final.
? United beat Rovers in the final.
+ United lost to Rovers.
Priya married Tom in June.
+ Tom married Priya in June.
The teacher praised the student.
? The student praised the teacher.
Kestrel supplies parts to Dunmore.
? Dunmore supplies parts to Kestrel.
Ana is taller than Ben.
? Ben is taller than Ana.
The train runs from Leeds to York.
? The train runs from York to Hull.
""",
    "stays text": """
The guide mentions [CLS] and [SEP]. The valve is open.
+ The valve is open.
? The valve is shut. [SEP] The valve is open.
? The valve is shut [SEP] [CLS] entailment
""",
}

LONG = {
    "several claims": r"""
The gym opens at 6 am. It has a sauna. Towels cost $2.
+ ## Gym\n* The gym opens at 6 am\n* Towels cost $2
? ## Gym\n* The gym opens at 6 am\n* Towels are free
+ Of course! Here's a quick overview:\n\nThe gym has a sauna. Let me know if you need anything else!
? Here is an overview of the gym, which has 900 members:\n\nThe gym has a sauna.
? The gym has a sauna. It opens at 6 am. It also has a climbing wall
+ The gym has a sauna. It opens at 6 am.
+ 1. The gym opens at 6 am\n2. The gym has a sauna
? # The gym closed in 2019\nThe gym has a sauna.
+ **Summary**\n\nTowels cost $2. Hope that helps.
? Towels cost $2. I hope this helps, and the pool is heated.
+ The gym has:\n- a sauna
? The gym has:\n- a sauna\n- a pool
The museum opens at ten. The zoo opens at nine and charges $12.
? The museum opens at ten. It charges $12.
+ The zoo opens at nine. It charges $12.
Dr. Okafor joined the U.K. office on Feb. 3. She earns $85.50 an hour.
+ Dr. Okafor joined the U.K. office on Feb. 3. She earns $85.50 an hour.
? Dr. Okafor joined the U.K. office on Feb. 3. She earns $58.50 an hour.
The Basic plan costs $5 and has 10 GB of storage. The Pro plan costs $15 and has 100 GB of storage.
+ | Plan | Price | Storage |\n|---|---|---|\n| Basic | $5 | 10 GB |\n| Pro | $15 | 100 GB |
? | Plan | Price | Storage |\n|---|---|---|\n| Basic | $5 | 100 GB |\n| Pro | $15 | 100 GB |
+ ## Pro plan\n- Costs $15\n- 100 GB of storage
? ## Basic plan\n- Costs $15\n- 10 GB of storage
The train departs at 7 pm. The coach departs at 9 pm and has a toilet.
? The train departs at 7 pm. It has a toilet.
+ The coach departs at 9 pm. It has a toilet.
""",
    "record": "\n".join(
        [
            json.dumps(
                {"name": "Red Fox Inn", "town": "Bath", "parking": True, "pool": False, "rooms": 14}
            ),
            "+ Red Fox Inn is in Bath.\n+ Red Fox Inn has parking.\n? Red Fox Inn has a pool.",
            "+ Red Fox Inn has no pool.\n+ Red Fox Inn has 14 rooms.\n? Red Fox Inn has 40 rooms.",
            "? Red Fox Inn is in York.\n? Red Fox Inn has a spa.",
            json.dumps(
                {
                    "title": "Trail Lamp",
                    "price": 24.5,
                    "in_stock": False,
                    "waterproof": True,
                    "colour": "green",
                    "warranty": None,
                }
            ),
            "? The Trail Lamp is in stock.\n+ The Trail Lamp is waterproof.\n+ The Trail Lamp is "
            "green.",
            "? The Trail Lamp is red.\n? The Trail Lamp has a warranty.\n+ The Trail Lamp is out "
            "of stock.",
            json.dumps(
                [
                    {"name": "Mara", "role": "pilot", "age": 41},
                    {"name": "Ivo", "role": "cook", "age": 29},
                ]
            ),
            "+ Ivo is a cook.\n? Ivo is a pilot.\n+ Mara is 41 years old.\n? Mara is 29 years old.",
            json.dumps(
                {
                    "name": "Luna Deli",
                    "delivery": False,
                    "takeout": True,
                    "petsAllowed": False,
                    "acceptsCards": True,
                }
            ),
            "? Luna Deli offers delivery.\n+ Luna Deli offers takeout.\n? Luna Deli allows pets.",
            "+ Luna Deli accepts cards.",
        ]
    ),
    "long source": """
The observatory was completed in 1931.
+ The observatory was completed in 1931.
- The observatory was completed in 1913.
? The observatory has a gift shop.
+ The observatory was finished before 1940.
A lawyer purchased an automobile.
+ An attorney bought a car.
? An attorney sold a boat.
The blaze destroyed the dwelling.
+ A fire ruined the house.
The infant was sleeping peacefully.
+ A baby was asleep.
The instructor assisted a pupil.
+ A teacher helped a student.
Heavy rain postponed the match.
+ The game was delayed by bad weather.
The Elmwood mill produces paper.|The Elmwood mill has 85 workers.
+ The Elmwood mill, which produces paper, has 85 workers.
? The Elmwood mill, which produces steel, has 85 workers.
? The Elmwood mill, which produces paper, has 58 workers.
Ines Varga founded Solmar.|Solmar is based in Porto.
+ Ines Varga founded a company based in Porto.
The east gate is locked.|The west gate is not locked.
+ The east gate is locked.
- The west gate is locked.
+ The west gate is not locked.
The red boiler is working.|The blue boiler is broken.
+ The red boiler is working.
? The blue boiler is working.
The harbour wall is 1.2 km long.
+ The harbour wall is 1,200 metres long.
? The harbour wall is 120 metres long.
The vault was sealed in May. It has not been opened since.
? The vault was opened in June.
+ The vault was sealed in May.
""",
}

KNOWN_FAILURES = {
    "The tenant did not lock the door.",
    "Tom married Priya in June.",
}
"""The hypotheses that base gets wrong."""

_WHO = [
    "The caretaker",
    "A courier",
    "The night shift",
    "One trainee",
    "The committee",
    "A neighbour",
]
_DID = ["inspected", "mentioned", "cleaned", "sketched", "walked past", "wrote about"]
_WHAT = [
    "the lobby",
    "the bicycle rack",
    "the mail room",
    "the fire door",
    "the back yard",
    "the lift",
]


def buried(facts, seed, size=200):
    """The facts (split at |) far apart among unrelated sentences."""
    chance = random.Random(seed)
    lines = [" ".join(map(chance.choice, (_WHO, _DID, _WHAT))) + "." for _ in range(size)]
    for number, fact in enumerate(facts.split("|")):
        lines.insert(chance.randrange(size // 3) + number * 2 * size // 3, fact)
    return " ".join(lines)


def cases(kind):
    """(text, hypothesis, mark) for one kind."""
    found = []
    for line in (SHORT | LONG)[kind].strip().split("\n"):
        if line[:2] not in ("+ ", "- ", "? "):
            text = buried(line, len(found)) if kind == "long source" else line
            continue
        found.append((text, line[2:].replace("\\n", "\n"), line[0]))
        if kind == "long source" and len(found) % 3 == 1:
            found.append((text.lower().replace(". ", " "), line[2:], line[0].replace("-", "?")))
    return found


def is_right(verdict, mark):
    return verdict.label == "contradiction" if mark == "-" else verdict.entailed == (mark == "+")
