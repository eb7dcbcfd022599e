<task id="catalogue">
  <param id="site" default="http://127.0.0.1:8080"/>
  <filter id="list" in="${param.site}/">
    <page css="a.next@href"/>
    <rows css="ul.items li"/>
    <key id="price" css=".price" type="number"/>
    <key id="_link" css="a@href"/>
  </filter>
  <filter id="item" in="list._link">
    <key id="sku" css=".sku"/>
  </filter>
  <filter id="spec" in="list._link" class="./specs.ts">
    <option name="table" value="table.specs"/>
  </filter>

  <database url="sqlite:catalogue.db" table="specs" for="spec" hashcode="item.sku, spec.property"/>
  <database id="prices" url="sqlite:catalogue.db" class="./price-history.ts" for="item" hashcode="item.sku">
    <setup>create table if not exists prices (id integer primary key, sku text, price real, previous real)</setup>
  </database>
</task>
