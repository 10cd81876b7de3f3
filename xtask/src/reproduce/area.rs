//! The area-segmentation paper, on UJIIndoorLoc.

mod figures;
mod likeliest;
mod setup;
mod tables;

use super::Paper;

pub const PAPER: Paper = Paper {
    title: "WiFi Indoor Location Based on Area Segmentation",
    protocol: &[
        "The site is UJIIndoorLoc, and a metre here is one unit of its coordinates. As in the paper, \
         DBSCAN divides the whole survey into core and edge, and then a random fifth of each is held \
         out, so repeats of one scan fall on both sides. The official test is the validation file, \
         recorded three months later and mostly off the surveyed points; each of its scans goes to \
         the region of its nearest surveyed scan.",
        "The paper's accuracy is read in two ways, and each table is given under both. Within 1.5 m \
         is what the paper says: there is a class for each surveyed point, and every model answers \
         with its likeliest. Building and floor has a class for each floor of each building.",
        "What the paper leaves open is chosen for each model and reading from a few values, on one \
         half of the scans; every run's held-out fifth comes from the other half. The column Chosen \
         has the result. A network or forest keeps its choice where a table changes its input or \
         output. We fixed layers of 256, 128 and 64 and then two of 128, standard Adam at a falling \
         rate, and no dropout. To save time, the official test uses the models that were trained on \
         four fifths of the survey, and Figures 10 to 12 use one run. The built-in area-segmentation \
         pipeline is not this one: it adds dropout and picks its own radius.",
    ],
    experiments: &[
        ("area-figure-7", figures::segmentation),
        ("area-table-1", tables::scaling),
        ("area-table-2", tables::processing),
        ("area-table-3", tables::edge_models),
        ("area-table-4", tables::optimisers),
        ("area-table-5", tables::core_models),
        ("area-figures-9-13", figures::times),
        ("area-figure-10", figures::trees),
        ("area-figures-11-12", figures::learning),
        ("area-headline", tables::headline),
    ],
};
