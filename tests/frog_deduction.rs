//! The client's knowledge and plans, with no wire between them and the true board.

#[allow(dead_code)]
#[path = "../src/bin/frog-maze.rs"]
mod program;
#[allow(dead_code)]
#[path = "../src/interactor/board.rs"]
mod truth;

use fastrand::Rng;
use itertools::{Itertools, iproduct};
use program::grid::{Cell, Course, Warnings};
use program::knowledge::{Knowledge, Rule, Status};
use program::planning::{Plan, plan};
use std::collections::{HashMap, HashSet};
use truth::{Hazard, Layout};

/// A whole board, open to view.
struct World {
    course: Course,
    hazards: HashMap<Cell, Hazard>,
}

fn cell(row: i32, column: i32) -> Cell {
    Cell { row, column }
}

fn cells(course: Course) -> impl Iterator<Item = Cell> {
    iproduct!(0..=course.start.row, 0..=course.start.row).map(|(row, column)| cell(row, column))
}

/// Each character of a picture with its cell, given the top left one.
fn marks((top, left): (i32, i32), picture: &[&str]) -> Vec<(Cell, char)> {
    let rows = (top..).zip(picture);
    rows.flat_map(|(row, text)| (left..).zip(text.chars()).map(move |(column, mark)| (cell(row, column), mark)))
        .collect()
}

impl World {
    fn dealt(seed: u64, size: i32, layout: Layout) -> Self {
        let dealt = truth::Board::new(seed, size.into(), layout);
        let course = Course { start: cell(size - 1, 0), flag: cell(dealt.flag.0 as i32, dealt.flag.1 as i32) };
        let hazards = cells(course).filter_map(|at| Some((at, dealt.hazard((at.row.into(), at.column.into()))?)));
        Self { course, hazards: hazards.collect() }
    }

    /// `F` is a frog and `N` a nebula. The flag is in the top right corner.
    fn drawn(size: i32, corner: (i32, i32), picture: &[&str]) -> Self {
        let hazards = marks(corner, picture).into_iter().filter(|(_, mark)| "FN".contains(*mark));
        let hazards = hazards.map(|(at, mark)| (at, if mark == 'F' { Hazard::Frog } else { Hazard::Nebula }));
        Self { course: Course { start: cell(size - 1, 0), flag: cell(0, size - 1) }, hazards: hazards.collect() }
    }

    fn warnings(&self, at: Cell) -> Warnings {
        let count = |kind| at.neighbours().iter().filter(|side| self.hazards.get(side) == Some(&kind)).count() as u8;
        Warnings { frogs: count(Hazard::Frog), nebulae: count(Hazard::Nebula) }
    }

    /// Returns how many unvisited cells are decided.
    fn check(&self, known: &Knowledge) -> usize {
        let decided = cells(self.course).filter(|&at| matches!(known.status(at), Status::Safe | Status::Hazard));
        decided.inspect(|&at| assert_eq!(known.is_safe(at), !self.hazards.contains_key(&at), "at {at}")).count()
    }

    fn play(&self) -> Game {
        let (mut known, mut at) = (Knowledge::new(self.course, Rule::OnTrial), self.course.start);
        let mut game = Game { end: End::Won, guesses: Vec::new(), round_trips: 0, trusted: false };
        known.hear(at, self.warnings(at)).unwrap();
        loop {
            game.round_trips += 1;
            assert!(game.round_trips < 5000, "the planner goes round in circles");
            game.trusted |= known.rule == Rule::Trusted;
            let (walk, wins) = match plan(&mut known, at, game.round_trips) {
                Plan::Explore(walk) => (walk, false),
                Plan::Win(walk) => (walk, true),
                Plan::WalledOff => return Game { end: End::WalledOff, ..game },
            };
            let unproven = walk.iter().filter(|&&step| step != at && !known.is_safe(step));
            game.guesses.extend(unproven);
            for &step in &walk {
                assert!(at.distance(step) == 1 && self.course.contains(step));
                known.hear(at, self.warnings(at)).unwrap();
                at = step;
                if self.hazards.contains_key(&at) {
                    return Game { end: End::Died(at), ..game };
                }
            }
            if wins {
                assert!(walk.contains(&self.course.flag) && at == self.course.start);
                return game;
            }
        }
    }
}

#[derive(Debug, PartialEq)]
enum End {
    Won,
    Died(Cell),
    WalledOff,
}

struct Game {
    end: End,
    guesses: Vec<Cell>,
    round_trips: usize,
    trusted: bool,
}

/// Hears the cells marked `o` in a picture whose corner is (3, 3). Cells marked `+` must then
/// be proven safe, and `F` and `N` located. `?`, `f` and `n` must stay unknown.
fn deduces(rule: Rule, picture: &[&str]) {
    let upper = picture.iter().map(|row| row.to_uppercase()).collect_vec();
    let world = World::drawn(30, (3, 3), &upper.iter().map(String::as_str).collect_vec());
    let marks = marks((3, 3), picture);
    let visits = marks.iter().filter(|&&(_, mark)| mark == 'o').map(|&(at, _)| at).collect_vec();
    for order in visits.iter().permutations(visits.len()) {
        let mut known = Knowledge::new(world.course, rule);
        order.iter().for_each(|&&at| known.hear(at, world.warnings(at)).unwrap());
        for &(at, mark) in &marks {
            let expected = match mark {
                '+' => Status::Safe,
                'F' | 'N' => Status::Hazard,
                '?' | 'f' | 'n' => Status::Unknown,
                'o' => Status::Visited(world.warnings(at)),
                _ => continue,
            };
            assert_eq!(known.status(at), expected, "at {at} of {picture:#?}, after {order:?}");
        }
    }
}

#[test]
fn local_deductions() {
    // Silence; as many warnings as unknown cells; a located hazard explains a warning.
    deduces(Rule::Broken, &["?+?", "+o+", "?+?"]);
    deduces(Rule::Broken, &[" F ", "NoF", " F "]);
    deduces(Rule::Broken, &[" F + ", "FoFo+", " F + "]);
    // Kinds count: a cell between a frog's warning and a nebula's is empty.
    deduces(Rule::Broken, &[" ?  ", "fo+ ", " +o?", "  n "]);
    // Two warnings of one kind decide nothing.
    deduces(Rule::Broken, &[" ?  ", "fo? ", " ?o?", "  f "]);
}

#[test]
fn deductions_by_the_block_rule() {
    // A warning inside one block clears the rest of it. Eight empty cells locate the ninth.
    deduces(Rule::Trusted, &["+f+", "?o?", "+?+"]);
    deduces(Rule::Trusted, &["+o+", "oo+", "o+F"]);
    // Two warnings cannot both come from one block.
    deduces(Rule::Trusted, &["++f+++", "+?oF++", "++?+++"]);
}

#[test]
fn no_deduction_is_false() {
    let layouts =
        [Layout::Blocks, Layout::Scatter(0.03), Layout::Scatter(0.11), Layout::Scatter(0.3), Layout::Scatter(0.6)];
    for (seed, layout) in iproduct!(0..200, layouts) {
        let world = World::dealt(seed, 3 + seed as i32 % 15, layout);
        let mut visits = cells(world.course).filter(|at| !world.hazards.contains_key(at)).collect_vec();
        Rng::with_seed(seed).shuffle(&mut visits);
        for rule in
            [Rule::Broken, Rule::Trusted].into_iter().filter(|&rule| rule == Rule::Broken || layout == Layout::Blocks)
        {
            let mut known = Knowledge::new(world.course, rule);
            for some in visits.chunks(8) {
                some.iter().for_each(|&at| known.hear(at, world.warnings(at)).unwrap());
                world.check(&known);
            }
            assert_eq!(known.rule, rule, "seed {seed}");
            if layout == Layout::Blocks && world.course.start.row > 2 {
                assert_eq!(world.check(&known), world.hazards.len(), "seed {seed}: a full survey locates every hazard");
            }
        }
    }
}

#[test]
fn deductions_do_not_depend_on_the_order_of_visits() {
    for seed in 0..400 {
        let (world, rng) = (World::dealt(seed, 16, Layout::Scatter(0.35)), &mut Rng::with_seed(seed));
        let diagonals = cells(world.course).filter(|at| (at.row + at.column) % 2 == 0);
        let mut visits = diagonals.filter(|at| !world.hazards.contains_key(at)).collect_vec();
        let mut results = (0..3).map(|_| {
            let mut known = Knowledge::new(world.course, Rule::Broken);
            rng.shuffle(&mut visits);
            visits.iter().for_each(|&at| known.hear(at, world.warnings(at)).unwrap());
            cells(world.course).map(|at| known.status(at)).collect_vec()
        });
        assert!(results.all_equal(), "seed {seed}");
    }
}

#[test]
fn leftover_rows_and_columns_are_safe_by_the_rule_alone() {
    for (rule, status) in [(Rule::Trusted, Status::Safe), (Rule::OnTrial, Status::Unknown)] {
        let known = Knowledge::new(World::drawn(11, (0, 0), &[]).course, rule);
        assert_eq!([cell(9, 4), cell(4, 10), cell(8, 8)].map(|at| known.status(at)), [status, status, Status::Unknown]);
    }
}

#[test]
fn a_safe_cell_is_no_lead_until_safe_cells_join_it_to_the_start() {
    let mut known = Knowledge::new(World::drawn(30, (0, 0), &[]).course, Rule::Broken);
    let mut leads_after = |at: Cell| {
        known.hear(at, Warnings::default()).unwrap();
        known.leads.iter().any(|&(_, lead)| lead == cell(29, 5))
    };
    assert_eq!([4, 0, 2].map(|column| leads_after(cell(29, column))), [false, false, true]);
}

#[test]
fn the_rule_is_trusted_on_evidence_and_dropped_for_good() {
    let mut world = World::dealt(1, 30, Layout::Blocks);
    let extra = [cell(25, 25), cell(24, 24)].into_iter().find(|at| !world.hazards.contains_key(at)).unwrap();
    world.hazards.insert(extra, Hazard::Frog);
    let mut known = Knowledge::new(world.course, Rule::OnTrial);
    let mut phases = Vec::new();
    for at in cells(world.course).filter(|at| !world.hazards.contains_key(at)) {
        known.hear(at, world.warnings(at)).unwrap();
        phases.push((known.rule, at.row));
    }
    let phases = phases.into_iter().dedup_by(|a, b| a.0 == b.0).collect_vec();
    assert!(matches!(phases[..], [(Rule::OnTrial, 0), (Rule::Trusted, 2..=5), (Rule::Broken, 23..=27)]), "{phases:?}");
    assert_eq!(world.check(&known), world.hazards.len());
}

#[test]
fn the_rule_is_contradicted_by_an_empty_block_unless_an_end_is_in_it() {
    let world = World::drawn(9, (0, 0), &[]);
    for (corner, rule) in [(cell(3, 3), Rule::Broken), (cell(6, 0), Rule::Trusted), (cell(0, 6), Rule::Trusted)] {
        let mut known = Knowledge::new(world.course, Rule::Trusted);
        for (down, right) in iproduct!(0..3, 0..3) {
            known.hear(corner.offset(down, right), Warnings::default()).unwrap();
        }
        assert_eq!(known.rule, rule, "{corner}");
    }
}

#[test]
fn the_rule_is_contradicted_when_one_clue_clears_the_last_two_cells() {
    let mut known = Knowledge::new(World::drawn(9, (0, 0), &[]).course, Rule::Trusted);
    let rules = [4, 3, 5].map(|row| known.hear(cell(row, 4), Warnings::default()).map(|()| known.rule).unwrap());
    assert_eq!(rules, [Rule::Trusted, Rule::Trusted, Rule::Broken]);
}

#[test]
fn clues_that_fit_no_board_are_a_contradiction_under_any_rule() {
    for rule in [Rule::OnTrial, Rule::Trusted, Rule::Broken] {
        let mut known = Knowledge::new(World::drawn(9, (0, 0), &[]).course, rule);
        known.hear(cell(4, 4), Warnings::default()).unwrap();
        assert!(known.hear(cell(4, 6), Warnings { frogs: 4, nebulae: 0 }).is_err(), "{rule:?}");
    }
}

#[test]
fn only_guesses_kill_and_scattered_boards_are_not_trusted() {
    for (seed, layout) in iproduct!(0..150, [Layout::Blocks, Layout::Scatter(0.11), Layout::Scatter(0.2)]) {
        let game = World::dealt(seed, 60, layout).play();
        if let End::Died(at) = game.end {
            assert_eq!(game.guesses.last(), Some(&at), "seed {seed}");
        }
        assert!(layout == Layout::Blocks || !game.trusted, "seed {seed}");
    }
}

#[test]
fn a_walled_off_flag_is_given_up_without_searching_the_board() {
    for wall in [&["F.", ".F"][..], &["F....", ".F...", "..F..", "...F.", "....F"]] {
        let game = World::drawn(400, (0, 400 - wall.len() as i32), wall).play();
        assert_eq!((game.end, game.guesses), (End::WalledOff, vec![]));
        assert!(game.round_trips < 1000, "{} round trips", game.round_trips);
    }
}

#[test]
fn a_dead_end_is_left_for_the_proven_way_round() {
    let mut world = World::drawn(60, (0, 0), &[]);
    world.hazards.extend((0..25).flat_map(|i| [cell(15, 20 + i), cell(15 + i, 44)]).map(|at| (at, Hazard::Frog)));
    let game = world.play();
    assert_eq!((game.end, game.guesses), (End::Won, vec![]));
}

#[test]
fn risk_is_the_share_of_a_clue() {
    // One warning among four cells, and two among four.
    let world = World::drawn(30, (3, 3), &[".F...F.", ".....", ".....F."]);
    let mut known = Knowledge::new(world.course, Rule::OnTrial);
    [cell(4, 4), cell(4, 8)].iter().for_each(|&at| known.hear(at, world.warnings(at)).unwrap());
    // Empty blocks then end the rule.
    iproduct!(12..15, 12..15).for_each(|(row, column)| known.hear(cell(row, column), Warnings::default()).unwrap());
    assert_eq!([cell(4, 3), cell(3, 4), cell(4, 9), cell(5, 8), cell(3, 3)].map(known.risk()), [25, 25, 50, 50, 0]);
}

#[test]
fn a_guess_takes_the_least_risk() {
    // The player ends the left arm, nearer to the flag, with one warning for two cells. The right arm has one for three.
    let picture = ["F..F.", "o..o.", "oFFoF", "ooooF"];
    let mut world = World::drawn(30, (26, 0), &picture);
    world.course.flag = cell(0, 0);
    let mut known = Knowledge::new(world.course, Rule::OnTrial);
    for (at, _) in marks((26, 0), &picture).into_iter().filter(|&(_, mark)| mark == 'o') {
        known.hear(at, world.warnings(at)).unwrap();
    }
    let Plan::Explore(walk) = plan(&mut known, cell(27, 0), 1) else { panic!("no guess") };
    let guesses = walk.into_iter().filter(|&step| !known.is_safe(step)).collect_vec();
    assert!(guesses == [cell(26, 3)] || guesses == [cell(27, 2)], "{guesses:?}");
}

#[test]
fn an_unbroken_rule_settles_a_guess_before_it_is_trusted() {
    let world = World::drawn(9, (7, 1), &["F"]);
    let mut known = Knowledge::new(world.course, Rule::OnTrial);
    [cell(8, 0), cell(7, 0), cell(8, 1)].iter().for_each(|&at| known.hear(at, world.warnings(at)).unwrap());
    let doors = [cell(6, 0), cell(7, 1), cell(8, 2)];
    assert_eq!(doors.map(|at| known.status(at)), [Status::Unknown; 3]);
    assert_eq!(doors.map(known.risk()), [0, 100, 0]);
}

/// The opening coin flip is not the only forced loss on the real layout.
#[test]
fn two_lawful_boards_sound_alike_and_share_no_safe_way_on() {
    let worlds = [["....", ".F..", "....", "...F"], ["F...", "....", "..F.", "...."]]
        .map(|picture| World::drawn(9, (5, 0), &picture));
    let heard: HashSet<_> =
        iproduct!(0..3, 0..3).filter(|(up, right)| up + right < 3).map(|(up, right)| cell(8 - up, right)).collect();
    for &at in &heard {
        assert!(worlds.iter().all(|world| !world.hazards.contains_key(&at)));
        assert_eq!(worlds[0].warnings(at), worlds[1].warnings(at));
        for door in at.neighbours().into_iter().filter(|door| worlds[0].course.contains(*door) && !heard.contains(door))
        {
            assert!(worlds.iter().any(|world| world.hazards.contains_key(&door)), "{door} is safe on both");
        }
    }
    // So the client makes the same guess on both, and dies of it on one.
    let games = worlds.each_ref().map(World::play);
    let guesses = games.each_ref().map(|game| *game.guesses.iter().find(|guess| !heard.contains(guess)).unwrap());
    assert_eq!(guesses[0], guesses[1]);
    assert_eq!(games.iter().filter(|game| game.end == End::Died(guesses[0])).count(), 1);
}
