<task id="prices">
  <param id="site" default="http://127.0.0.1:8080"/>
  <filter id="list" in="${param.site}/">
    <page css="a.next@href"/>
    <rows css="ul.items li"/>
    <key id="name" css="a"/>
    <key id="price" css=".price" type="number"/>
  </filter>
  <database url="sqlite:prices.db" table="prices" hashcode="list.name" missing="mark">
    <setup>create table if not exists moves (name text, was numeric, now numeric)</setup>
    <sql when="changed">insert into moves values (${list.name}, ${old:list.price}, ${list.price})</sql>
  </database>
</task>
