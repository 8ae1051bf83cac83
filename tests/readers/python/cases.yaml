# Model-labelled. Each script follows the imports in test_cases.py, and reads these tables:
#   shop.orders (id, customer_id, total, status, day) and shop.people (id, email, country, status)
# `out` lists the value edges into out.csv, followed back to those tables, with `?` if one is uncertain.
# `rows` lists the columns that decide its rows.

select and rename:
  code: |
    people[["id", "email"]].rename(columns={"email": "Address", "absent": "x"}).to_csv("out.csv")
  out: {id: people.id, address: people.email}

assign in three ways, and drop:
  code: |
    df = orders.assign(tax=lambda d: d.total * 0.2, gross=lambda d: d["tax"] + d.total)
    df["status"] = df["status"].str.lower()
    df.drop(columns=["id", "day"], inplace=True)
    del df["customer_id"], df["total"]
    df.to_csv("out.csv")
  out: {tax: orders.total, gross: orders.total, status: orders.status}

filters:
  code: |
    floor = 10
    df = orders[(orders.total > floor) & ~orders["status"].isin(["void"])].query("`day` > @floor")
    df.dropna(subset=["customer_id"]).loc[:, ["id"]].to_csv("out.csv")
  out: {id: orders.id}
  rows: orders.total orders.status orders.day orders.customer_id

merge with suffixes:
  code: |
    df = orders.merge(people, left_on="customer_id", right_on="id", how="left")
    df[df.status_y == "active"][["email", "status_x"]].to_csv("out.csv")
  out: {email: people.email, status_x: orders.status}
  rows: orders.customer_id people.id people.status

merge of known columns:
  code: |
    pd.merge(orders[["id", "status"]], people[["id", "status"]], on="id", suffixes=("", "_p")).to_csv("out.csv")
  out: {id: orders.id, status: orders.status, status_p: people.status}
  rows: orders.id people.id

named aggregates:
  code: |
    (orders.groupby(["status"], as_index=False)
       .agg(sales=("total", "sum"), buyers=pd.NamedAgg("customer_id", "nunique"))
       .to_csv("out.csv"))
  out: {status: orders.status, sales: orders.total, buyers: orders.customer_id}
  rows: orders.status

one grouped column:
  code: |
    orders.groupby("day")["total"].sum().round(2).reset_index(name="sales").to_csv("out.csv")
  out: {day: orders.day, sales: orders.total}
  rows: orders.day

group size and a dict of aggregates:
  code: |
    sizes = orders.groupby("day").size().rename("n").reset_index()
    orders.groupby("day").agg({"total": ["min", "max"]}).merge(sizes, on="day").to_csv("out.csv")
  out: {day: orders.day, total_min: orders.total, total_max: orders.total}
  rows: orders.day

a share of the group and of the whole:
  code: |
    df = orders[["total", "day", "id"]].copy()
    df["share"] = df.total / df.groupby("day")["total"].transform("sum")
    df["rest"] = df.total - df.id.max()
    df[["share", "rest"]].to_csv("out.csv")
  out: {share: orders.total orders.day, rest: orders.total orders.id}

concat:
  code: |
    parts = []
    for frame in (orders, people):
        parts.append(frame[["id", "status"]])
    pd.concat(parts).to_csv("out.csv")
  out: {id: orders.id people.id, status: orders.status people.status}

row functions and conditions:
  code: |
    def band(row):
        if row["total"] > 100:
            return "big"
        return row.status
    df = orders.copy()
    df["band"] = df.apply(band, axis=1)
    df["flag"] = np.where(df.day.isna(), 0, df["id"])
    df.loc[df.status == "void", "total"] = 0
    df.loc[df.id > 5, "late"] = True
    df[["band", "flag", "total", "late"]].to_csv("out.csv")
  out: {band: orders.total orders.status, flag: orders.day orders.id, total: orders.total orders.status, late: orders.id}

a column that changed after it was taken:
  code: |
    before = people["email"]
    people["email"] = people["country"]
    people["old"] = before
    people[["email", "old"]].to_csv("out.csv")
  out: {email: people.country, old: people.email}

functions, classes and a main block:
  code: |
    KEEP = ["id", "email"]
    def hashed(frame, name="email"):
        frame[name] = frame[name].apply(lambda v: hashlib.sha256(v.encode()).hexdigest())
    class Job:
        def __init__(self, folder):
            self.target = Path(folder) / "out.csv"
        def run(self, frame):
            hashed(frame)
            frame[[c for c in KEEP if c != "id"]].to_csv(self.target)
    if __name__ == "__main__":
        Job(".").run(people)
  out: {email: people.email}

both ways of a branch:
  code: |
    df = people[["email", "country"]]
    if sys.argv[1]:
        df["to"] = df.email
    else:
        df["to"] = df.country
    df[["to"]].to_csv("out.csv")
  out: {to: people.email people.country}

sheets of one workbook:
  code: |
    with pd.ExcelWriter("out.csv") as book:
        orders[["total"]].to_excel(book, sheet_name="Orders")
        people.to_excel(book, sheet_name="People", columns=["email"])
  out: {total: orders.total, email: people.email}

sql through constants and f-strings:
  code: |
    SCHEMA, since = "shop", date.today()
    sql = f"select total as amount from {SCHEMA}.orders where day > '{since}'"
    if sys.argv[1]:
        sql += " and status = %(status)s"
    df = pd.read_sql(text(sql), engine)
    df.columns = [name.upper() for name in df.columns]
    df.to_csv("out.csv")
  out: {amount: orders.total}
  rows: orders.day orders.status

a cursor and a temporary table:
  code: |
    with psycopg2.connect() as conn, conn.cursor() as cur:
        cur.execute("create temp table big as select id, total from {}.orders".format(os.environ["SCHEMA"]))
        cur.execute("select total from big")
        pd.DataFrame(cur.fetchall(), columns=["amount"]).to_csv("out.csv")
  out: {amount: orders.total}

duckdb over a frame:
  code: |
    paid = orders[orders.status == "paid"]
    duckdb.sql("select sum(total) as sales from paid").df().to_csv("out.csv")
  out: {sales: orders.total}
  rows: orders.status

polars:
  code: |
    o, p = (pl.read_database(f"select * from shop.{name}", engine) for name in ("orders", "people"))
    (o.lazy().join(p, left_on="customer_id", right_on="id")
      .filter(pl.col("status_right") == "active")
      .with_columns((pl.col("total") * 2).alias("twice"), big=pl.when(pl.col("total") > 9).then("day").otherwise(None))
      .group_by("country").agg(pl.col("twice").sum(), pl.len(), pl.max("big"))
      .collect().write_csv("out.csv"))
  out: {country: people.country, twice: orders.total, big: orders.total orders.day}
  rows: orders.customer_id people.id people.status people.country

spark:
  code: |
    o, p = spark.table("shop.orders"), spark.read.table("shop.people")
    rank = F.row_number().over(Window.partitionBy("country").orderBy(F.desc("total")))
    (o.join(p, o.customer_id == p["id"], "left_outer")
      .where('`day` > "2020"')
      .withColumn("rank", rank)
      .withColumn("key", F.sha2(F.concat_ws("-", "email", F.col("country")), 256))
      .withColumnRenamed("total", "amount")
      .selectExpr("rank", "key", "amount * 2 as twice")
      .write.mode("overwrite").format("csv").save("out.csv"))
  out: {rank: people.country orders.total, key: people.email people.country, twice: orders.total}
  rows: orders.customer_id people.id orders.day

spark with aliases and a view:
  code: |
    o, p = spark.table("shop.orders").alias("o"), spark.table("shop.people").alias("p")
    joined = o.join(p, F.col("o.customer_id") == F.col("p.id")).select("p.email", F.col("o.status"), p.status.alias("own"))
    joined.createOrReplaceTempView("joined")
    spark.sql("select * from joined").toPandas().to_csv("out.csv")
  out: {email: people.email, status: orders.status, own: people.status}
  rows: orders.customer_id people.id

an operation that is not followed:
  code: |
    wide = orders[["day", "total"]].melt(id_vars="day")
    wide[["day", "value"]].to_csv("out.csv")
  out: {day: "orders.day?"}
  problem: python_untraced 1

a frame from a list of records:
  code: |
    rows = []
    for _, order in orders.iterrows():
        rows.append({"order": order["id"], "gross": order["total"] * 1.2})
    pd.DataFrame(rows).to_csv("out.csv")
  out: {order: "orders.id?", gross: "orders.total?"}
  problem: python_untraced 4

a frame from a list of tuples:
  code: |
    rows = [(orders["total"].sum(), orders["day"].max())]
    pd.DataFrame(rows, columns=["sum", "last"]).to_csv("out.csv")
  out: {sum: "orders.total?", last: "orders.day?"}
  problem: python_untraced 2

a frame from a comprehension of records:
  code: |
    pd.DataFrame([{"to": person.email} for person in people.itertuples()]).to_csv("out.csv")
  out: {to: "people.email?"}
  problem: python_untraced 1

a comprehension over a column:
  code: |
    pd.DataFrame({"short": [address[:3] for address in people["email"].tolist()]}).to_csv("out.csv")
  out: {short: people.email}

a column that is spread over those that its values name:
  code: |
    pd.get_dummies(orders["status"]).to_csv("out.csv")
  out: {status: "orders.status?"}
  problem: python_untraced 1

a column that is split into several:
  code: |
    people[["user", "domain"]] = people["email"].str.split("@", expand=True)
    people[["id", "domain"]].to_csv("out.csv")
  out: {id: people.id, domain: "people.email?"}
  problem: python_untraced 1

a guess stays with its column:
  code: |
    people["score"] = model.predict(people[["country"]])
    people[["email", "score"]].to_csv("out.csv")
  out: {email: people.email, score: "people.country?"}
  problem: python_untraced 1

spark joins three frames, one of them twice:
  code: |
    o, p = spark.table("shop.orders"), spark.table("shop.people")
    boss = p.alias("boss")
    (o.alias("o").join(p, o.customer_id == p.id).join(boss, p.country == F.col("boss.status"))
      .select("o.*", F.col("boss.email").alias("contact")).drop("id", "customer_id", "status", "day")
      .write.csv("out.csv"))
  out: {total: orders.total, contact: people.email}
  rows: orders.customer_id people.id people.country people.status

a field of a struct in spark:
  code: |
    spark.table("shop.people").select("country.code", F.col("email")).write.csv("out.csv")
  out: {code: people.country, email: people.email}

several columns at once in polars:
  code: |
    p = pl.read_database("select * from shop.people", engine)
    p.select(pl.col("email", "country", "id").str.to_lowercase()).select(pl.all().exclude("id")).write_csv("out.csv")
  out: {email: people.email, country: people.country}

a loop over groups:
  code: |
    for country, part in people.groupby("country"):
        part[["email"]].to_csv("out.csv")
  out: {email: people.email}
  rows: people.country

a join on the index:
  code: |
    orders.join(people.set_index("id"), on="customer_id", rsuffix="_p")[["total", "status_p"]].to_csv("out.csv")
  out: {total: orders.total, status_p: people.status}
  rows: orders.customer_id people.id

rows through the csv module:
  code: |
    with open("out.csv", "w") as file:
        out = csv.writer(file)
        for row in engine.execute("select email from shop.people").fetchall():
            out.writerow(row)
  out: {email: people.email}
