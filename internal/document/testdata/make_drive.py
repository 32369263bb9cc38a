"""Writes drive/: a shared folder whose files have made-up values planted in every part.

    pip install python-docx python-pptx openpyxl xlsxwriter xlwt reportlab pyarrow pillow
    python make_drive.py        # needs LibreOffice's soffice too

planted.txt lists the values. Each address names the part that it is in.
"""

import csv
import datetime
import decimal
import gzip
import io
import json
import mailbox
import pathlib
import shutil
import subprocess
import tempfile
import zipfile
from email.message import EmailMessage

import docx
import openpyxl
import pptx
import pyarrow
import pyarrow.parquet
import xlsxwriter
import xlwt
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.comments import Comment
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches
from reportlab.lib.styles import ParagraphStyle, getSampleStyleSheet
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Image as Picture
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

HERE = pathlib.Path(__file__).parent
DRIVE = HERE / "drive"
HEADER = ["id", "name", "email", "phone", "region", "amount"]
PEOPLE = [
    [1, "Mira Okafor", "m.okafor@larkmail.net", "090-4417-2286", "North", 1200],
    [2, "Tobias Lindqvist", "tlindqvist@larkmail.net", "080-5528-3397", "North", 300],
    [3, "Ines Quiroga", "inesq@larkmail.net", "070-6639-4408", "South", 45],
    [4, "青葉遼太", "aoba@larkmail.net", "090-7740-5519", "South", 5],
]
planted = {"Okafor", "Lindqvist", "Quiroga", "青葉", "Vasquez", "Thornbury", "Halloran", "Abernathy", "larkmail"}
planted |= {"4417", "5528", "6639", "7740", "Pemberton", "0912-345-678", "林雅婷", "高橋美咲", "アオバ"}


def at(part: str) -> str:
    planted.add(f"in-{part}@")
    return f"in-{part}@larkmail.net"


def png() -> io.BytesIO:
    out = io.BytesIO()
    Image.new("RGB", (40, 20), "navy").save(out, "PNG")
    out.seek(0)
    return out


def csv_text() -> str:
    out = io.StringIO()
    csv.writer(out).writerows([HEADER] + PEOPLE)
    return out.getvalue()


def word() -> None:
    d = docx.Document()
    d.core_properties.author = "Odile Thornbury"
    d.core_properties.last_modified_by = "Odile Thornbury"
    d.core_properties.title = "For " + at("title")
    d.sections[0].header.paragraphs[0].text = "Header " + at("header")
    d.sections[0].footer.paragraphs[0].text = "Footer " + at("footer")
    d.add_heading("Quarterly report", 1)
    p = d.add_paragraph("Write to ")
    p.add_run("in-ru").bold = True
    p.add_run("ns@lark").italic = True
    p.add_run("mail.net today.")
    at("runs")
    d.add_comment(p.runs[0], "Ask " + at("comment"), author="Percy Halloran", initials="PH")
    d.add_paragraph("Call 090-4417-\n2286 or ask for Mira\nOkafor.")
    d.add_paragraph("First point", style="List Bullet")
    p = d.add_paragraph("Reach ")
    w = nsdecls("w", "r")
    change = 'w:author="Wren Abernathy" w:date="2025-03-15T00:00:00Z"'
    p._p.append(parse_xml(f'<w:del {w} w:id="7" {change}><w:r><w:delText>in-deleted</w:delText></w:r></w:del>'))
    p._p.append(parse_xml(f'<w:ins {w} w:id="8" {change}><w:r><w:t>in-inserted</w:t></w:r></w:ins>'))
    p.add_run("@larkmail.net now.")
    planted.update({"in-deleted", "in-inserted"})
    link = d.part.relate_to("mailto:" + at("link"), RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    d.add_paragraph()._p.append(parse_xml(f'<w:hyperlink {w} r:id="{link}"><w:r><w:t>Mail us</w:t></w:r></w:hyperlink>'))
    form = d.add_table(2, 2)
    for cell, text in zip(form._cells, ["Customer name", "Dara Vasquez", "Date", "2025-03-15"]):
        cell.text = text
    d.add_page_break()
    d.add_heading("Customers", 2)
    table = d.add_table(0, len(HEADER))
    for row in [HEADER] + PEOPLE:
        for cell, value in zip(table.add_row().cells, row):
            cell.text = str(value)
    d.save(DRIVE / "report.docx")

    d = docx.Document()
    d.add_paragraph("A passport:").add_run().add_picture(png())._inline.docPr.set("descr", at("alt"))
    d.save(DRIVE / "unreadable/picture.docx")


def slides() -> None:
    deck = pptx.Presentation()
    deck.core_properties.author = "Odile Thornbury"
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Top accounts"
    slide.placeholders[1].text = "Contact " + at("slide") + "\nCall 090-4417-\v2286"
    slide.notes_slide.notes_text_frame.text = "Remind " + at("notes")
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Customers"
    table = slide.shapes.add_table(5, len(HEADER), 0, Inches(1.5), Inches(10), Inches(2)).table
    for r, row in enumerate([HEADER] + PEOPLE):
        for c, value in enumerate(row):
            table.cell(r, c).text = str(value)
    data = CategoryChartData()
    data.categories = [p[1] for p in PEOPLE]
    data.add_series(at("series"), [p[5] for p in PEOPLE])
    slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, Inches(4), Inches(8), Inches(3), data)
    deck.save(DRIVE / "deck.pptx")


def workbooks() -> None:
    book = openpyxl.Workbook()
    book.properties.creator = "Odile Thornbury"
    sheet = book.active
    sheet.title = "Customers"
    sheet.append(HEADER + ["zip", "share", "double"])
    for n, person in enumerate(PEOPLE, 2):
        sheet.append(person[:3] + [int(person[3].replace("-", ""))] + person[4:] + [2035, 0.25, f"=F{n}*2"])
        sheet.cell(n, 4).number_format = r"000\-0000\-0000"
        sheet.cell(n, 7).number_format = "00000"
        sheet.cell(n, 8).number_format = "0%"
    sheet.merge_cells("E2:E3")
    sheet.merge_cells("E4:E5")
    sheet.row_dimensions[3].hidden = True
    sheet.column_dimensions["C"].hidden = True
    sheet["A1"].comment = Comment("Ask " + at("cell-note"), "Percy Halloran")
    sheet["A2"].hyperlink = "mailto:" + at("cell-link")
    sheet.oddHeader.center.text = "Mira Okafor"
    own = book.create_sheet("Ines Quiroga")
    own.append(["count", "total"])
    own.append(['=COUNTIF(Customers!B:B,"Ines Quiroga")', "=SUM(Customers!F2:F5)"])
    book.create_sheet("Summary").append(["of hers", "='Ines Quiroga'!A2"])
    book.save(DRIVE / "customers.xlsx")

    with xlsxwriter.Workbook(DRIVE / "charts.xlsx") as book:
        book.set_properties({"author": "Odile Thornbury", "manager": "Percy Halloran", "comments": at("book")})
        book.set_custom_property("Owner", at("custom"))
        sheet = book.add_worksheet("Data")
        sheet.add_table(0, 0, 4, 5, {"data": PEOPLE, "columns": [{"header": h} for h in HEADER]})
        sheet.write(0, 6, "remark")
        sheet.write_rich_string(1, 6, "Mail ", book.add_format({"bold": True}), at("rich"), " soon")
        sheet.write_formula(2, 6, "=UPPER(RIGHT(B3,9))", None, "LINDQVIST")
        sheet.data_validation("H2", {"validate": "list", "source": ["Mira Okafor", "none"], "input_message": at("tip")})
        sheet.insert_textbox("J2", "Box " + at("box"))
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"categories": "=Data!$B$2:$B$5", "values": "=Data!$F$2:$F$5"})
        sheet.insert_chart("A8", chart)
        book.define_name("Contact", f'="{at("name")}"')

    old = xlwt.Workbook()
    sheet = old.add_sheet("Customers")
    for r, row in enumerate([HEADER] + PEOPLE):
        for c, value in enumerate(row):
            if r and c == 3:
                sheet.write(r, c, int(value.replace("-", "")), xlwt.easyxf(num_format_str=r"000\-0000\-0000"))
            elif c == 4 and r in (1, 3):
                sheet.write_merge(r, r + 1, c, c, value)
            elif c != 4 or r == 0:
                sheet.write(r, c, value)
    sheet.row(2).hidden = True
    sheet.col(2).hidden = True
    old.save(DRIVE / "unreadable/old.xls")


def html_table() -> str:
    rows = "".join("<tr>" + "".join(f"<td>{v}</td>" for v in row) + "</tr>\n" for row in [HEADER] + PEOPLE)
    return f"<table>\n{rows}</table>"


def texts() -> None:
    (DRIVE / "customers.csv").write_text(csv_text(), newline="")
    (DRIVE / "customers.csv.gz").write_bytes(gzip.compress(csv_text().encode(), mtime=0))
    records = [dict(zip(HEADER, p)) for p in PEOPLE]
    (DRIVE / "customers.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
    (DRIVE / "customers.json").write_text(json.dumps({"customers": records}, indent=1))
    more = {"day": datetime.date(2025, 3, 15), "price": decimal.Decimal("-1.50"), "home": {"town": "Lund"}}
    nested = [r | more | {"cc": [r["email"], "none"]} for r in records]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(nested), DRIVE / "customers.parquet")
    (DRIVE / "export.xls").write_bytes(('<html><meta charset="shift_jis">' + html_table()).encode("shift_jis"))
    (DRIVE / "page.html").write_text(
        f'<html><head><meta name="author" content="Odile Thornbury"><title>Directory</title></head><body>'
        f'<h1>People</h1><!-- {at("html-comment")} --><p title="{at("tooltip")}">Mail <b>in-</b>tags&#64;larkmail.net '
        f'or <a href="mailto:{at("href")}">us</a>, or ask <ruby>青葉遼太<rt>アオバリョウタ</rt></ruby>.</p>'
        f"{html_table()}</body></html>"
    )
    at("tags")
    (DRIVE / "Tobias Lindqvist").mkdir()
    (DRIVE / "Tobias Lindqvist/Mira_Okafor_notes.txt").write_text("Lunch with Ines Quiroga.\n")


def pdfs() -> None:
    styles = getSampleStyleSheet()
    for font in ["HeiseiMin-W3", "MSung-Light"]:
        pdfmetrics.registerFont(UnicodeCIDFont(font))
    japanese = ParagraphStyle("ja", fontName="HeiseiMin-W3")
    rows = [HEADER] + PEOPLE[:3] + [[n, "Una Pemberton", "una@larkmail.net", "", "East", 1] for n in range(5, 45)]
    SimpleDocTemplate(str(DRIVE / "invoice.pdf"), author="Odile Thornbury", title="Invoice").build([
        Paragraph("Invoice 2025-114", styles["Title"]),
        Paragraph("Call 090-4417-<br/>2286, or write to in-wrap@lark<br/>mail.net about it.", styles["Normal"]),
        Paragraph("お支払いのご案内<br/>氏名：高橋美咲<br/>電話：090-7740-5519", japanese),
        PageBreak(),
        Table(rows),
    ])
    at("wrap")
    SimpleDocTemplate(str(DRIVE / "unreadable/scan.pdf")).build(
        [Paragraph("A cover page", styles["Normal"]), PageBreak(), Picture(png())]
    )
    locked = Canvas(str(DRIVE / "unreadable/locked.pdf"), encrypt="secret")
    locked.drawString(50, 500, "Mira Okafor")
    locked.save()
    (DRIVE / "unreadable/photo.png").write_bytes(png().read())


def mails() -> None:
    first = EmailMessage()
    first["From"] = f"Odile Thornbury <{at('from')}>"
    first["To"] = f"青葉遼太 <{at('to')}>"
    first["Subject"] = f"請求書 for {at('subject')}"
    first["Date"] = "Sat, 15 Mar 2025 09:00:00 +0900"
    first["X-Customer"] = at("x-field")
    first.set_content("The list is attached. " * 3 + at("soft-break") + " é\n", cte="quoted-printable")
    first.add_alternative(f"<p>The list is attached. <i>{at('html-part')}</i></p>", subtype="html", cte="base64")
    first.add_attachment(csv_text().encode(), "text", "csv", filename="Mira_Okafor.csv")
    first.add_attachment((DRIVE / "charts.xlsx").read_bytes(), "application", "octet-stream", filename="charts.xlsx")
    second = EmailMessage()
    second["From"] = at("second")
    second["Subject"] = "Re: list"
    second.set_content("お世話になります。\n氏名：高橋美咲\n電話は090-7740-\n5519です。\n", charset="iso-2022-jp")
    third = EmailMessage()
    third["From"] = at("third")
    third["Subject"] = "Fwd"
    third.set_content("您好\n姓名：林雅婷\n手機：0912-345-678\n", charset="big5", cte="base64")
    third.add_attachment(second)
    (DRIVE / "list.eml").write_bytes(first.as_bytes(policy=first.policy.clone(linesep="\r\n")))
    box = mailbox.mbox(DRIVE / "inbox.mbox")
    for message in [second, third]:
        box.add(message)
    box.close()
    with zipfile.ZipFile(DRIVE / "bundle.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Ines Quiroga/list.csv", csv_text())
        archive.write(DRIVE / "list.eml", "list.eml")


def resave() -> None:
    """Has LibreOffice write the files again, in its own way."""
    with tempfile.TemporaryDirectory() as profile:
        for name, formats in {"report.docx": "docx odt pdf", "deck.pptx": "pptx", "customers.xlsx": "xlsx ods"}.items():
            for to in formats.split():
                command = ["soffice", f"-env:UserInstallation=file://{profile}", "--headless", "--convert-to", to]
                subprocess.run(command + ["--outdir", DRIVE / "libreoffice", DRIVE / name], check=True)


shutil.rmtree(DRIVE, ignore_errors=True)
(DRIVE / "unreadable").mkdir(parents=True)
for make in [word, slides, workbooks, texts, pdfs, mails, resave]:
    make()
(HERE / "planted.txt").write_text("".join(value + "\n" for value in sorted(planted)))
