//! Reports on a narrow screen and on paper. They need Chromium, and poppler's `pdftotext` and `pdftoppm`.

use std::process::Command;

use crate::Folder;
use crate::browser::chromium;

/// A report runs no script, so this page measures it in a frame.
const MEASURE: &str = r#"<script>
function measure(page) {
  const size = (text) => parseFloat(getComputedStyle(text).fontSize) * Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b);
  const isCutOff = (cell) => cell.getBoundingClientRect().right > cell.closest(".card").getBoundingClientRect().right;
  const texts = [...page.querySelectorAll("svg text")], cells = [...page.querySelectorAll("td")];
  const figures = [page.documentElement.scrollWidth, Math.min(...texts.map(size)), cells.length, cells.filter(isCutOff).length];
  document.title = figures.map(Math.floor).join(" ");
}
</script>"#;

fn reports() -> Folder {
    let folder = Folder::new();
    folder.ok("demo --pipeline knn --dir .");
    folder.write(
        "a-long-name-for-a-pipeline.toml",
        folder.ok("pipeline knn").replace("k = 13", "k = 3"),
    );
    folder.ok("compare survey.csv --pipeline knn --pipeline a-long-name-for-a-pipeline.toml --report compare.html");
    folder.ok("inspect survey.csv --report inspect.html");
    folder
}

#[test]
#[ignore = "needs Chromium"]
fn at_any_width_text_is_readable_and_no_column_is_hidden() {
    let folder = reports();
    for (report, width) in [("compare", 390), ("compare", 820), ("report", 390), ("inspect", 390)] {
        let page = String::from_utf8(folder.read(&format!("{report}.html"))).unwrap();
        let page = page.replace('&', "&amp;").replace('"', "&quot;");
        let frame = format!(
            r#"<iframe width="{width}" onload="measure(contentDocument)" srcdoc="{page}"></iframe>"#
        );
        folder.write("frame.html", format!("<meta charset='utf-8'>{MEASURE}{frame}"));
        let address = format!("file://{}", folder.path("frame.html").display());
        let shown = chromium(&folder, &["--hide-scrollbars", "--dump-dom", &address]);
        let title = shown.split_once("<title>").unwrap().1.split_once('<').unwrap().0;
        let figures: Vec<u32> = title.split(' ').map(|figure| figure.parse().unwrap()).collect();
        let [page_width, least_text, cells, cut_off] = figures[..] else { panic!("{title}") };
        assert!(
            page_width <= width && least_text >= 10 && cells > 20 && cut_off == 0,
            "{report} at {width}: {title}"
        );
    }
}

#[test]
#[ignore = "needs Chromium"]
fn in_print_every_column_is_there_and_the_legend_has_its_colours() {
    let folder = reports();
    // A print dialog leaves backgrounds out unless it is told otherwise.
    let plain = b"<style>* { background: none !important }</style>";
    folder.write("paper.html", [&folder.read("compare.html")[..], plain].concat());
    let (pdf, page) = (folder.path("paper.pdf"), folder.path("paper.html"));
    chromium(
        &folder,
        &[&format!("--print-to-pdf={}", pdf.display()), &format!("file://{}", page.display())],
    );
    let poppler = |tool: &str, options: &str, end: &[&str]| {
        Command::new(tool)
            .args(options.split(' '))
            .arg(&pdf)
            .args(end)
            .output()
            .expect("poppler is not installed")
            .stdout
    };
    let words = String::from_utf8(poppler("pdftotext", "-tsv", &["-"])).unwrap();
    let words = Vec::from_iter(words.lines().map(|line| Vec::from_iter(line.split('\t'))));
    assert_eq!(
        words.iter().filter(|word| word[11] == "kB").count(),
        2,
        "the last column has two cells"
    );

    let mark = words.iter().find(|word| word[11] == "(median)").unwrap();
    let top = mark[7].parse::<f32>().unwrap() as u32 * 2;
    let strip = poppler("pdftoppm", &format!("-r 144 -f {0} -l {0} -y {top} -H 30", mark[1]), &[]);
    for colour in [[0x2f, 0x7f, 0xc1], [0xe6, 0xa1, 0x00], [0xd2, 0x3c, 0x12], [0x6b, 0x2d, 0x90]] {
        assert!(strip.windows(3).any(|pixel| pixel == colour), "{colour:x?}");
    }
}
