<tasks>
  <task id="prices">
    <param id="site" default="http://127.0.0.1:8080"/>
    <filter id="price" in="${param.site}/prices.html">
      <rows table="#prices"/>
      <key id="category" json="$.Group"/>
      <key id="item" json="$.Item"/>
      <key id="url" json="$.Item"/>
      <key id="net" json="$['Price Net']" type="decimal"/>
      <key id="since" json="$['Valid from']" type="day"/>
    </filter>
    <database url="sqlite:tables.db" table="prices" hashcode="price.item"/>
  </task>
  <task id="stock">
    <param id="site" default="http://127.0.0.1:8080"/>
    <filter id="stock" in="${param.site}/stock.xlsx">
      <rows csv="true"/>
      <key id="item" json="$.Item"/>
      <key id="count" json="$.Count" type="integer"/>
      <key id="counted" json="$.Counted" type="day"/>
    </filter>
    <database url="sqlite:tables.db" table="stock" hashcode="stock.item"/>
  </task>
</tasks>
