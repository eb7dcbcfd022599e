<task id="south">
  <param id="shop" default="south"/>
  <param id="tax" default="0.07"/>
  <include file="shop.xml"/>
  <filter id="list" in="${param.site}/south/">
    <key id="net" css="@data-price" type="number"/>
  </filter>
</task>
