//! The input: orders as a query gives them, and a tenth as many customers. It is the same on every run.

use fastrand::Rng;

const SYLLABLES: [&str; 12] = ["an", "bel", "cor", "da", "el", "fin", "gro", "ha", "is", "jo", "ku", "lem"];
const COUNTRIES: usize = 40;

pub fn document(rows: usize) -> String {
    let mut random = Rng::with_seed(1);
    let countries: Vec<String> = (0..COUNTRIES).map(|_| name(&mut random, 3)).collect();
    let customers: Vec<String> = (0..rows.div_ceil(10)).map(|_| name(&mut random, 5)).collect();
    let mut text = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<page>\n<customers>\n");
    for (id, name) in customers.iter().enumerate() {
        text += &format!("  <customer id=\"{id}\"><name>{name}</name></customer>\n");
    }
    text += "</customers>\n<ROWSET>\n";
    for number in 1..=rows {
        let customer = random.usize(..customers.len());
        text += &format!(
            "  <ROW num=\"{number}\"><ID>{}</ID><CUSTOMER>{customer}</CUSTOMER><NAME>{}</NAME><COUNTRY>{}</COUNTRY>\
             <PLACED>2024-{:02}-{:02}</PLACED><NOTE>{} &amp; Söhne</NOTE><AMOUNT>{}.{:02}</AMOUNT></ROW>\n",
            number + 10_000,
            customers[customer],
            countries[customer % COUNTRIES],
            random.u8(1..=12),
            random.u8(1..=28),
            name(&mut random, 3),
            random.u32(..5000),
            random.u8(..100),
        );
    }
    text + "</ROWSET>\n</page>\n"
}

/// One capital and small letters, which sort alike by code point, as in xsltproc, and by Unicode's rules.
fn name(random: &mut Rng, syllables: usize) -> String {
    let mut name: String = (0..syllables).map(|_| SYLLABLES[random.usize(..SYLLABLES.len())]).collect();
    name[..1].make_ascii_uppercase();
    name
}
