use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::domain::testing::seeded;

fn component(html: &str, css: &str, value: &str) -> Component {
    let props = json!([{"name": "a", "type": "text", "example": value}, {"name": "b", "type": "text", "example": "script:alert(1)"}]);
    serde_json::from_value(
        json!({"id": "mine", "name": "Mine", "props": props, "slots": [{"name": "inner"}], "html": html, "css": css}),
    )
    .unwrap()
}

fn rendered(html: &str, value: &str) -> String {
    let block = Compiled::new(component(html, "", value)).unwrap().example(str::to_owned).unwrap();
    block.html.split_once('>').unwrap().1.strip_suffix("</div>").unwrap().to_owned()
}

fn fault(html: &str, css: &str) -> String {
    Fault::all_words(&Compiled::new(component(html, css, &"line\n".repeat(1_000))).unwrap_err())
}

#[test]
fn every_shipped_component_compiles() {
    assert_eq!(Library::default().entries().len(), 10);
    assert!(Library::default().interfaces().all(|interface| kinds::named(&kinds::name_of(&interface.id)).is_some()));
}

#[test]
fn a_value_is_escaped_for_its_place() {
    for (html, value, expected) in [
        ("<p>{{ a }}</p>", "<b>&{{ b }}", "<p>&#60;b&#62;&#38;{{ b }}</p>"),
        ("<p title='{{a}}'>", "' onclick='x", "<p title='&#39; onclick=&#39;x'>"),
        ("<a HREF = \"{{ a }}\">", " JaVa\tScript:alert(1)", "<a HREF = \"#\">"),
        ("<a href=\"{{ a }}{{ b }}\">", "java", "<a href=\"#\">"),
        ("<a href=\"{{ a }}\">", "data:text/html,x", "<a href=\"#\">"),
        ("<a href=\"{{ a }}\">", "https://a.example/?x=1&y=2:3", "<a href=\"https://a.example/?x=1&#38;y=2:3\">"),
        ("<a href=\"/find?q={{ a }}\">", "a&b=é", "<a href=\"/find?q=a%26b%3D%C3%A9\">"),
        ("<p style=\"color:{{ a }}\">", "red;x:url(y)", "<p style=\"color:red\\3b x\\3a url\\28 y\\29 \">"),
        ("<p>{{ a }}</p>", "\u{1}sample:logo.png\u{1}", "<p>sample:logo.png</p>"),
        ("<div><b>{{ a }}<br/>", "x", "<div><b>x<br/></b></div>"),
        ("1 < 2 <!-- <a href=\" --> {{ a | upper }}", "x", "1 < 2 <!-- <a href=\" --> X"),
        ("{% for x in a %}[{{ x }}]{% endfor %}", "1\n\n 2 ", "[1][2]"),
        ("{% if not a %}{{ a | default('none') }}{% elif a == \"x\" %}X{% else %}Y{% endif %}", "", "none"),
        (
            "<script>if (1 < 2) {}</script>{% if a != 'x' %}Y{% else %}{{ a }}{% endif %}",
            "x",
            "<script>if (1 < 2) {}</script>x",
        ),
    ] {
        assert_eq!(rendered(html, value).trim_end_matches("</a>"), expected);
    }
}

#[test]
fn a_fault_names_its_line_and_its_cure() {
    let nested = |times: usize, inside: &str| {
        format!("{}{inside}{}", "{% for x in a %}".repeat(times), "{% endfor %}".repeat(times))
    };
    for (html, css, expected) in [
        ("\n\n{{ c }}", "", "HTML line 3: There is no prop or slot \"c\""),
        ("\n{% if a %}\n", "", "HTML line 2: This {% if %} needs"),
        ("{% if not a %}\n<p onclick=\"{{ a }}\">{% endif %}", "", "HTML line 2: A value cannot stand in onclick"),
        ("<script>x = '{{ a }}'</script>", "", "in a script"),
        ("<iframe src=\"{{ a }}\">", "", "in a <iframe> tag"),
        ("<p class={{ a }}>", "", "in quotes"),
        ("<p {{ a }}>", "", "name of a tag"),
        ("<p title=\"{{ inner }}\">", "", "only between tags"),
        ("{{ a | safe }}", "", "no filter \"safe\""),
        ("{% include '/etc/passwd' %}", "", "no tag \"include\""),
        ("{% for i in range(9999999999) %}{% endfor %}", "", "no expressions"),
        ("<style>p {}</style>", "", "Put styles in the CSS"),
        ("<p", "", "not closed"),
        ("{% if not a %}\n\n{% endif %}\n</div>", "", "HTML line 4: This end tag closes nothing."),
        ("<p>", "p { content: '}' } /* { */\n} body { color: red }", "CSS line 2: A brace"),
        ("<p>", "</STYLE><script>", "cannot hold"),
        (&nested(10, ""), "", "more than 100000 steps"),
        (&nested(2, &"x".repeat(90_000)), "", "more than 8 MB"),
        (&nested(17, ""), "", "nest at most"),
        (&"x".repeat(100_001), "", "at most 100000 bytes"),
    ] {
        assert!(fault(html, css).contains(expected), "{expected} is not in {}", fault(html, css));
    }
}

#[test]
fn a_revert_keeps_what_was_edited_or_used_since() {
    let version = |html: &str| component(html, "", "");
    let story = |later: Option<&str>, used: bool| {
        let mut library = Library::default();
        ["one", "two"].into_iter().for_each(|html| assert!(library.save(version(html)).unwrap()));
        let changes = std::mem::take(&mut library.changes);
        later.map(|html| library.save(version(html)));
        let kept = library.revert(&changes, |_| used.then(|| "Shop".to_owned()));
        (library.get("mine").map(|entry| entry.component().html.clone()), kept.join(" "))
    };
    assert_eq!(story(None, false), (None, String::new()));
    assert_eq!(
        story(Some("three"), false),
        (Some("three".into()), "Kept the component Mine, which was edited since.".into())
    );
    assert_eq!(story(None, true), (Some("two".into()), "Kept the component Mine, which is used in Shop.".into()));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_value_adds_markup_or_rules(value in "([<>\"'&;:{}()/\\\\ \n\u{1}]|script|style|é){1,24}") {
        let block = Compiled::new(component("<a href=\"{{a}}\" style='x:{{a}}'>{{a}}</a>", "a { x: {{a}} }", &value)).unwrap().example(str::to_owned).unwrap();
        let marks = |text: &str, marks: &str| text.chars().filter(|letter| marks.contains(*letter)).collect::<String>();
        prop_assert_eq!(marks(&block.html, "<>\"'"), "<\"\"\"\"><\"\"''><><>");
        prop_assert_eq!(marks(&block.css[0], "{};<:"), "{{:}}");
        prop_assert!(block.pictures().is_empty());
    }

    #[test]
    fn any_source_is_refused_or_rendered(source in "(\\{\\{|\\}\\}|\\{%|%\\}| if | a |endif| for x in a |endfor|else|<a |href=|[\"'|<>é/*\\\\{}]){0,20}") {
        let _ = Compiled::new(component(&source, &source, "x\ny"));
    }
}
