<task id="north">
  <param id="shop" default="north"/>
  <include file="shop.xml"/>
  <filter id="list" in="${param.site}/north/"/>
</task>
