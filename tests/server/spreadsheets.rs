use serde_json::json;

use crate::support::*;

/// Its columns' names, then each row.
async fn read(server: &Server, bytes: impl Into<Vec<u8>>) -> String {
    let (status, uploaded) = server.try_upload(bytes.into()).await;
    if status != 200 {
        return uploaded["message"].as_str().unwrap().to_owned();
    }
    let columns: Vec<&str> =
        uploaded["columns"].as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect();
    let variables: Vec<String> = (0..columns.len()).map(|index| format!("@c{index}")).collect();
    let nodes = [
        add("sheet", "table", json!({"asset": uploaded["asset"], "columns": columns.join("\n")})),
        add("row", "template", json!({"text": variables.join("|")})),
        add("out", "output", json!({})),
        connect("row", "out"),
    ];
    let wires =
        columns.iter().enumerate().map(|(index, name)| connect(&format!("sheet.{name}"), &format!("row.c{index}")));
    let workflow = server.workflow().await;
    workflow.edit(nodes.into_iter().chain(wires).collect()).await;
    let rows = workflow.output().await;
    [columns.join("|").as_str()]
        .into_iter()
        .chain(rows.as_array().unwrap().iter().map(|row| row.as_str().unwrap()))
        .collect::<Vec<_>>()
        .join(" / ")
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_csv_reads_the_same_however_it_was_saved() {
    let server = Server::start(&[]).await;
    let tabbed = "Name\tNo. in €\r\nCafé crème\t1,5\r\nThé vert\t007\r\n";
    let variants: [Vec<u8>; 8] = [
        "Name,No. in €\nCafé crème,\"1,5\"\nThé vert,007".into(),
        "\u{feff}Name;No. in €\r\nCafé crème;1,5\r\nThé vert;007\r\n".into(),
        "sep=;\nName;No. in €\nCafé crème;1,5\nThé vert;007\n".into(),
        "Spring menu,,\n,,\n Name , No. in €,\nCafé crème,\"1,5\",\n,,\n\nThé vert,007,\n,,\n".into(),
        "Spring menu\n\nName;No. in €\nCafé crème;1,5\nThé vert;007\n".into(),
        tabbed.replace('\n', "").into(),
        [0xff, 0xfe].into_iter().chain(tabbed.encode_utf16().flat_map(u16::to_le_bytes)).collect(),
        encoding_rs::WINDOWS_1252.encode(tabbed).0.into(),
    ];
    for (index, variant) in variants.into_iter().enumerate() {
        assert_eq!(read(&server, variant).await, "Name|No. in € / Café crème|1,5 / Thé vert|007", "variant {index}");
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn odd_tables_are_read_whole_or_refused_with_the_cause() {
    let server = Server::start(&[]).await;
    let cases = [
        ("prompt\nA cat, sitting\nA dog; wet\nA fox", "prompt / A cat, sitting / A dog; wet / A fox"),
        ("BMW model,a,A,\n1,2,3,4\n5", "BMW model|a|A 2|column 4 / 1|2|3|4 / 5|||"),
        ("a,b\n\"two\nlines\",", "a|b / two\nlines|"),
        ("prompt\nA jar; soft\nA cup; hard", "prompt / A jar; soft / A cup; hard"),
        (",price\nmug,3\ncup,4", "column 1|price / mug|3 / cup|4"),
        ("a,b\n1,2\n3,4,5", "Line 3 has more cells"),
        ("a,b\n", "needs a row of column names"),
        (&format!("a\n{}", "x\n".repeat(10_001)), "at most 10000 rows"),
    ];
    for (text, expected) in cases {
        assert_has(&read(&server, text).await, expected);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_workbook_reads_as_excel_shows_it() {
    use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook};
    let mut book = Workbook::new();
    book.add_worksheet().write(0, 0, "secret").unwrap().set_hidden(true);
    let sheet = book.add_worksheet().set_active(true);
    sheet
        .write(0, 1, "Spring prices")
        .unwrap()
        .write_row(2, 1, ["code", "off", "price", "from", "sum", "stock", "weight"])
        .unwrap();
    let format = |code: &str| Format::new().set_num_format(code);
    sheet.write_with_format(3, 1, 7, &format("000")).unwrap();
    sheet.write_with_format(3, 2, 0.2, &Format::new().set_num_format_index(9)).unwrap();
    sheet.write_with_format(3, 3, 19.9, &format("$#,##0.00")).unwrap();
    sheet
        .write_with_format(3, 4, ExcelDateTime::from_ymd(2027, 3, 1).unwrap(), &Format::new().set_num_format_index(14))
        .unwrap();
    sheet.write(3, 5, Formula::new("=0.1+0.2").set_result("0.30000000000000004")).unwrap();
    sheet.write(3, 6, 4_006_381_333_931_u64).unwrap().write(3, 7, 2.5).unwrap();
    let server = Server::start(&[]).await;
    assert_eq!(
        read(&server, book.save_to_buffer().unwrap()).await,
        "code|off|price|from|sum|stock|weight / 007|20%|$19.90|2027-03-01|0.3|4006381333931|2.5"
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_price_is_known_before_the_table_has_run_and_a_lost_column_is_a_problem() {
    let (server, _, _) = start().await;
    server.price("compatible/test", json!({"call": 0.1})).await;
    let workflow = server.build(r#"sheet = table(asset: "sample:products.csv", columns: "Name\nscene") made = generate_text(prompt: sheet.Name)"#).await;
    assert_eq!(workflow.plan().await["estimate_usd"], 0.3);
    workflow.edit(json!([{"op": "update_node", "id": "sheet", "settings": {"columns": "scene"}}])).await;
    assert_has(&workflow.error().await, "no longer has the output \"Name\"");
}
